"""Internal: measures over arrays and frames. Nothing here reads or writes a file."""

PRIOR_DECKS = 10
"""Rankings shrink a share as if this many more decks played the card as often as is usual."""

DECK_SIZE = 100

USUAL_LANDS = 37
"""In a deck, where there are no others to go by."""

SAME_JOB = 0.6
"""From this score in `similar_cards` up, one card can usually stand in for the other."""
