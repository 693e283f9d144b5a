"""Reads JSON decks, which keep their cards in named boards, as Moxfield and MTGJSON do."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.archidekt import parse_archidekt
from decklore.decks.files.formats.headings import format_named, zone_of
from decklore.decks.files.formats.tokens import is_token_kind, is_token_set
from decklore.decks.files.listing import (
    Entry,
    FormatError,
    Listing,
    NotADeckError,
    Zone,
    parse_quantity,
)

_MOST_VALUES = 2_000_000
_COUNTED = re.compile(r"(\d+)x? (.+)")
_TYPED_COUNT = re.compile(r"^\d+x? |^//.*")
_WRAPPERS = ("data", "boards", "deck")
_MAIN_BOARDS = ("cards", "entries")
_CARDS_SAMPLED = 10
_QUANTITIES = ("quantity", "count", "qty", "amount")


def parse_json(text: str, catalog: Catalog, most_entries: int) -> Listing:
    document = _decode(text)
    if isinstance(document, list):
        is_one_deck = len(document) == 1 and _boards(_lowered(document[0]))
        document = document[0] if is_one_deck else {"cards": document}
    if _is_archidekt(document):
        return parse_archidekt(document)
    deck = _lowered(document)
    for wrapper in _WRAPPERS:
        if wrapper == "data" and isinstance(deck.get(wrapper), list):
            deck = {"cards": deck[wrapper]}
        elif _boards(inner := _lowered(deck.get(wrapper))):
            deck = {key: deck.get(key) for key in ("name", "format")} | inner
    boards = _scryfall_sections(deck) or _boards(deck)
    groups, notes = _groups_of_cards(deck, catalog), []
    if not any(zone == "main" for zone, _ in boards):
        boards += [("main", group) for group in groups.values()]
    else:
        # Beside a main board they may repeat its cards, or be ideas.
        notes = [f"The cards under {key[:40]!r} are not counted." for key in groups]
    found = (entry for zone, board in boards for entry in _entries(board, zone))
    entries = list(islice(found, most_entries + 1))
    if not entries:
        raise NotADeckError("this JSON holds no deck. Save one deck, or export it as text.")
    title, format = str(deck.get("name") or ""), format_named(str(deck.get("format")))
    return Listing(entries, title, notes=notes, format=format)


def _decode(text: str) -> Any:
    if text.count(",") > _MOST_VALUES:
        raise FormatError(f"more than the limit of {_MOST_VALUES:,} JSON values. Check the file.")
    try:
        # The standard parser, since it says on which line a fault is.
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            raise FormatError(
                "more follows the first JSON value. Give one deck; a corpus is for `import`.",
                error.lineno,
            ) from error
        message = f"the JSON is damaged ({error.msg}). Save it again."
        raise FormatError(message, error.lineno) from error
    except ValueError as error:
        raise FormatError("a number in the JSON is far too long. Save it again.") from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, adding up the copies of a card named twice in `{name: quantity}`."""
    fields = dict(pairs)
    if len(fields) < len(pairs) and all(type(value) is int for _, value in pairs):
        fields = dict.fromkeys(fields, 0)
        for key, value in pairs:
            fields[key] += value
    return fields


def _lowered(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {}
    return {key.strip().lower().replace("_", ""): inner for key, inner in value.items()}


def _is_archidekt(document: dict[str, Any]) -> bool:
    rows = document.get("cards")
    first = _lowered(rows[0]) if isinstance(rows, list) and rows else {}
    return "oraclecard" in _lowered(first.get("card"))


def _boards(deck: dict[str, Any]) -> list[tuple[Zone, Any]]:
    zones: dict[str, Zone | None] = {key: zone_of(key) for key in deck}
    zones |= dict.fromkeys(_MAIN_BOARDS, "main")
    if "mainboard" in deck:
        # Beside a mainboard, Moxfield's `main` is the card on the deck's cover.
        zones["main"] = None
    return [
        (zone, board)
        for key, board in deck.items()
        if (zone := zones[key])
        and board
        and isinstance(board, dict | list if zone == "main" else dict | list | str)
    ]


def _groups_of_cards(deck: dict[str, Any], catalog: Catalog) -> dict[str, Any]:
    """Find lists of cards under unknown keys, such as `lands`, by looking up their first names."""
    groups = {}
    for key, board in deck.items():
        is_group = isinstance(board, dict | list) and not _name(_lowered(board))
        if is_group and not zone_of(key) and key not in _MAIN_BOARDS:
            with suppress(FormatError):
                first = islice(_entries(board, "main"), _CARDS_SAMPLED)
                known = [catalog.find(entry.name) is not None for entry in first]
                if 2 * sum(known) > len(known):
                    groups[key] = board
    return groups


def _scryfall_sections(deck: dict[str, Any]) -> list[tuple[Zone, Any]]:
    """Return the sections of a Scryfall deck, without the blank rows that its editor adds."""
    outside = _lowered(deck.get("sections")).get("secondary")
    outside = outside if isinstance(outside, list) else []
    return [
        (
            zone_of(section) or ("sideboard" if section in outside else "main"),
            [row for row in rows if not isinstance(row, dict) or _name(_lowered(row))],
        )
        for section, rows in _lowered(deck.get("entries")).items()
        if isinstance(rows, list)
    ]


def _entries(board: Any, zone: Zone) -> Iterator[Entry]:
    """Yield the entries of a board.

    A board is a name, a card, a list of either, or a map from names to quantities or cards. A map
    may also lead from the names of groups to their lists.
    """
    fields = _lowered(board)
    if "cards" in fields:
        yield from _entries(fields["cards"], zone)
    elif isinstance(board, list):
        yield from (_entry(row, "", zone) for row in board)
    elif isinstance(board, dict) and not _name(fields):
        for name, row in board.items():
            if isinstance(row, list):
                yield from _entries(row, zone_of(name) or zone)
            else:
                yield _entry(row if isinstance(row, dict) else {"quantity": row}, name, zone)
    elif board:
        yield _entry(board, "", zone)


def _name(fields: dict[str, Any]) -> str | None:
    card = fields.get("card") or fields.get("carddigest")
    typed = _TYPED_COUNT.sub("", str(fields.get("rawtext") or "").strip())
    names = (_lowered(card).get("name"), card, fields.get("name"), fields.get("cardname"), typed)
    return next((name for name in names if name and isinstance(name, str)), None)


def _entry(row: Any, key: str, zone: Zone) -> Entry:
    fields = _lowered(row)
    name = row if isinstance(row, str) else _name(fields) or key
    if counted := isinstance(row, str) and _COUNTED.fullmatch(row):
        fields, name = {"quantity": counted[1]}, counted[2]
    if not name:
        raise FormatError(f"a card has no name: {json.dumps(row)[:60]}. Export the deck as text.")
    quantity = next((fields[key] for key in _QUANTITIES if fields.get(key) is not None), 1)
    if _is_token(fields | _lowered(fields.get("card") or fields.get("carddigest"))):
        zone = "tokens"
    elif True in (fields.get("iscommander"), fields.get("commander")):
        zone = "commander"
    elif zone == "main":
        zone = zone_of(str(fields.get("zone") or fields.get("board"))) or zone
    copies = parse_quantity(quantity) + parse_quantity(fields.get("foilquantity") or 0)
    # JSON can spell half of a surrogate pair, which nothing could print or store.
    return Entry(name.encode(errors="replace").decode(), copies, zone)


def _is_token(printing: dict[str, Any]) -> bool:
    # Not `type`, as in a table: a program's `"type": "card"` is no art card's type line.
    kinds = (str(printing.get(key, "")) for key in ("layout", "typeline"))
    sets = (str(printing.get(key, "")) for key in ("set", "setcode", "setname"))
    return any(map(is_token_kind, kinds)) or any(map(is_token_set, sets))
