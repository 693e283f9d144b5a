"""Lays out and draws a synergy graph."""
