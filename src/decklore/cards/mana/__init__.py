"""Mana costs, the mana that a card makes, and what a deck's sources give."""
