"""Reads how many cards of each role a commander's decks usually play."""

from decklore.advice.context import Norm
from decklore.cards.card import ROLES
from decklore.resources import query
from decklore.store.published.database import Database


def commander_norms(
    database: Database, format: str, commander: str | None
) -> dict[str, list[Norm]]:
    """Return the norms of `commander`, or of every commander if it is None, by commander."""
    asked = {"format": format, "commander": commander}
    found = database.grouped(_norm, query("commander_norms"), asked)
    return {label: _in_order(norms) for label, norms in found.items()}


def deck_norms(database: Database, format: str, identity: str, commander: str) -> dict[str, Norm]:
    """Return a deck's norms by role: its commander's, else its colours', else its format's."""
    asked = {"format": format, "identity": identity, "commander": commander}
    norms = [_norm(*row) for row in database.rows(query("deck_norms"), asked)]
    return {norm.role: norm for norm in _in_order(norms)}


def _norm(role: str, decks: int, mean: float, deviation: float) -> Norm:
    return Norm(role, decks, mean, max(int(mean - deviation + 0.5), 0), int(mean + deviation + 0.5))


def _in_order(norms: list[Norm]) -> list[Norm]:
    return sorted(norms, key=lambda norm: ROLES.index(norm.role))
