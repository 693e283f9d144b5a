"""This package reads deck files into decks, and writes decks as files."""
