"""Internal: measures over arrays and frames. Nothing here reads or writes a file."""

PRIOR_DECKS = 10
"""Rankings shrink a share as if this many more decks played the card as often as is usual."""

USUAL_LANDS = 37
"""The number of lands that a deck is assumed to need when no similar decks are known."""

SAME_JOB = 0.6
"""At this score in `similar_cards` or above, one card can usually stand in for the other."""

FEW_FORMAT_DECKS = 500
"""A format with fewer decks than this has statistics that are only a rough guide."""
