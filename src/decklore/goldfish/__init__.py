"""Plays the first turns of a deck without an opponent, in many games at once."""
