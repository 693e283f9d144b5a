"""This package reads mana costs, the mana that a card makes, and what a deck's lands give."""
