"""Generates an invented world of cards and decks, and serves it from a local site."""
