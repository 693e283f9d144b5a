"""This internal package holds the deck record, deck files and the deck-building rules."""
