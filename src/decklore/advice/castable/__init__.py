"""The exact chances that a deck's lands pay for its spells."""
