"""Internal: measures over arrays and frames. Nothing here reads or writes a file."""

SAME_JOB = 0.6
"""From this score in `similar_cards` up, one card can usually stand in for the other."""
