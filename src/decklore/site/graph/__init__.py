"""Laying out and drawing a synergy graph."""
