"""Defines `ThemeShare`, which the answers about decks and about commanders have in common."""

from msgspec import Struct


class ThemeShare(Struct):
    """A theme that a deck or a commander follows, and its part of all their themes."""

    theme: str
    share: float
