"""Themes: the groups of cards that decks take together across commanders."""
