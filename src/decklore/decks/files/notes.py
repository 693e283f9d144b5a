"""Tells a deck's own cards from cards that the surrounding notes only mention."""

from collections.abc import Sequence

from decklore.cards.card import DECK_SIZE
from decklore.decks.files.inference import CardRow, size_of
from decklore.decks.files.listing import Group, Zone

_LINES_OF_A_WHOLE_LIST = 60
_LEAST_WHOLE_LIST = DECK_SIZE - 3
_MOST_OF_A_DECK = DECK_SIZE - 10


def set_notes_aside(rows: Sequence[CardRow]) -> None:
    """Move groups of cards between the zones `main` and `notes`, so that `main` is one deck."""
    main = [row for row in rows if row.zone == "main"]
    if size_of([row for row in main if row.group.is_in_decklist]) >= _MOST_OF_A_DECK:
        for row in main:
            if not row.group.is_in_decklist and not (row.group.is_usual and row.group.is_counted):
                row.zone = "notes"
    _restore_from_notes(rows)
    groups = _groups(rows, "main")
    deck = [row for row in rows if row.zone == "commander"]
    if len(groups) < 2 or _size(deck + _joined(groups)) <= DECK_SIZE:
        return
    whole = _whole_list(groups, deck)
    is_counted = 2 * sum(row.group.is_counted for row in rows) > len(rows)

    def doubt(group: list[CardRow]) -> tuple[bool, bool, bool]:
        look = group[0].group
        return group is not whole, is_counted and not look.is_counted, not look.is_usual

    # A mention repeats a card of the list, so the longer group is taken to be the list.
    distinct, seen = [], list(deck)
    for group in sorted(groups, key=lambda group: (doubt(group), -len(group))):
        if not _repeats(group, seen):
            distinct.append(group)
            seen += group
    for group in sorted(distinct, key=lambda group: (doubt(group), group[0].group)):
        _, is_bare, is_unusual = doubt(group)
        is_spare = (is_bare and is_unusual) or (
            (is_bare or is_unusual) and _size(deck) == DECK_SIZE
        )
        needs_room = is_spare or (whole is not None and group is not whole and len(group) > 1)
        if not needs_room or _size(deck + group) <= DECK_SIZE:
            deck += group
    kept = set(map(id, deck))
    for row in _joined(groups):
        row.zone = "main" if id(row) in kept else "notes"


def _restore_from_notes(rows: Sequence[CardRow]) -> None:
    """Move cards under a heading such as `Upgrades` back to a deck that needs them."""
    noted = _groups(rows, "notes")
    counted = [group for group in noted if group[0].group.is_counted]
    deck = [row for row in rows if row.zone in ("main", "commander")]
    completing = [g for g in (*counted, _joined(counted)) if _size(deck + g) == DECK_SIZE]
    restored = next((group for group in completing if not _repeats(group, deck)), [])
    if not restored and 2 * _size(deck) < DECK_SIZE:
        lists = (_joined(counted), _joined(noted))
        restored = next((group for group in lists if 2 * size_of(group) > DECK_SIZE), [])
    for row in restored:
        row.zone = "main"


def _whole_list(groups: list[list[CardRow]], commanders: list[CardRow]) -> list[CardRow] | None:
    """Find a group that is a whole deck, as when a primer ends by listing all its cards again."""
    whole = [
        group
        for group in groups
        if len(group) >= _LINES_OF_A_WHOLE_LIST and size_of(group) >= _LEAST_WHOLE_LIST
    ]
    return min(whole, key=lambda group: _size(commanders + group) != DECK_SIZE, default=None)


def _groups(rows: Sequence[CardRow], zone: Zone) -> list[list[CardRow]]:
    groups: dict[Group, list[CardRow]] = {}
    for row in rows:
        if row.zone == zone:
            groups.setdefault(row.group, []).append(row)
    return list(groups.values())


def _joined(groups: list[list[CardRow]]) -> list[CardRow]:
    return [row for group in groups for row in group]


def _size(rows: list[CardRow]) -> int:
    """Count the cards in some rows, counting a commander once however often it is named."""
    leaders = {row.card or row.name for row in rows if row.zone == "commander"}
    return len(leaders) + size_of([row for row in rows if (row.card or row.name) not in leaders])


def _repeats(group: list[CardRow], deck: list[CardRow]) -> bool:
    """Return whether most of a group's cards are already in the deck, with the same quantities."""
    listed = {(row.card, row.quantity) for row in deck if row.card}
    return 2 * sum((row.card, row.quantity) in listed for row in group) > len(group)
