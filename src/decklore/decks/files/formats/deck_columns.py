"""Reads the columns of a table that say which deck a row belongs to, and who leads that deck."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import median_low

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.headings import is_usual_heading
from decklore.decks.files.formats.lines import cards_named
from decklore.decks.files.listing import Entry, Zone

Rows = Sequence[Mapping[str, str]]
"""Each row maps the role of a column to the cell in that column."""

_LEADER_ZONES: dict[str, Zone] = {
    "commander": "commander",
    "partner": "commander",
    "companion": "companion",
}
_BLANKS = frozenset({"", "-", "n/a", "na", "nan", "none", "null", "\\n", "<na>"})
_WHOLE_PART = re.compile(r"[0-9]{1,4}")
_SMALLEST_DECK = 50
"""A group of rows needs this many cards to be a deck. Some lists name each basic land once."""
_EVENT_ROLES = ("event id", "event", "date")


def is_blank(cell: str) -> bool:
    """Return whether a cell is empty, or holds a program's word for a missing value."""
    return cell.lower() in _BLANKS


def leader_roles(rows: Rows, catalog: Catalog) -> list[str]:
    """Return those of the commander, partner and companion columns that hold names, not flags."""
    roles = []
    for role in _LEADER_ZONES:
        cells = [row[role] for row in rows if not is_blank(row.get(role, ""))]
        names = {cell for cell in set(cells) if cards_named(cell, catalog)}
        if 2 * sum(cell in names for cell in cells) > len(cells):
            roles.append(role)
    return roles


def key_roles(rows: Rows, catalog: Catalog) -> list[str]:
    """Return the columns that together tell a table's decks apart, or none if it has one deck."""
    rows = [row for row in rows if catalog.find(row["name"])]
    present = {role for row in rows for role, cell in row.items() if not is_blank(cell)}
    event = [role for role in _EVENT_ROLES if role in present and _groups_cards(rows, role)][:1]
    leaders = [role for role in leader_roles(rows, catalog) if role != "companion"]
    # Decks may be numbered within their event, and different decks may have one title or player.
    if "deck id" in present:
        key = [*(role for role in event if role != "date"), "deck id"]
    elif unique := [role for role in ("url", "id") if _groups_cards(rows, role)]:
        key = [*event, unique[0]]
    else:
        names = [r for r in ("deck name", "title", "player", "standing") if _groups_cards(rows, r)]
        key = [*names, *(role for role in leaders if _groups_cards(rows, role))]
        key = [*event, *key] if key else []
    sizes: Counter[tuple[str, ...]] = Counter()
    values: tuple[str, ...] = ()
    for row in rows:
        # A spreadsheet may name the deck only on its first row.
        values = own if any(own := tuple(row[role] for role in key)) else values
        copies = _WHOLE_PART.match(row.get("quantity", ""))
        sizes[values] += int(copies[0]) if copies else 1
    del sizes[()]
    # One deck's cards may be grouped too, by their owner or a rank, but in smaller groups.
    is_divided = len(sizes) > 1 and (
        "deck id" in key or median_low(sizes.values()) >= _SMALLEST_DECK
    )
    return key if is_divided else []


def _groups_cards(rows: Rows, role: str) -> bool:
    """Return whether each value of a column goes with several cards, unlike a card's own id."""
    pairs = {(row[role], row["name"]) for row in rows if not is_blank(row.get(role, ""))}
    values = {value for value, _ in pairs}
    return len(pairs) >= 2 * len(values) and not all(map(is_usual_heading, values))


def with_leaders(
    entries: Sequence[Entry],
    named: Mapping[str, Sequence[str]],
    cards_of: Callable[[str], list[Card]],
) -> list[Entry]:
    """Move the commanders and companion that `named` lists by column to their zones.

    A card that has no row of its own is added.
    """
    zones: dict[Card | str, Zone] = {}
    for role, names in named.items():
        for name in names:
            leaders: Sequence[Card | str] = cards_of(name) or [name]
            zones |= dict.fromkeys(leaders, _LEADER_ZONES[role])
    rest, listed = [], {}
    for entry in entries:
        card = next(iter(cards_of(entry.name)), entry.name)
        if card in zones and entry.quantity == 1:
            listed[card] = entry
        else:
            rest.append(entry)
    for card, zone in zones.items():
        entry = listed.get(card) or Entry(card if isinstance(card, str) else card.name)
        rest.append(replace(entry, zone=zone))
    return rest
