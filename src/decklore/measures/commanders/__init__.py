"""Measures how each commander is played: its cards, norms, average deck and builds."""
