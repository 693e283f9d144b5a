"""Internal: the deck record, deck files and the deck-building rules."""
