"""Choosing a deck's cards under a player's limits."""
