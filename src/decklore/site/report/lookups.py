"""Writes the data files behind the site's search and its pages of cards and commanders.

index.js lists the names. A name's position there tells which shard file holds its data.
"""

import gzip
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec

from decklore.cards.card import Card
from decklore.corpus.site_data.overview import Pages
from decklore.decks.price import card_price

_SHARD_SIZES = {"card": 128, "commander": 16}
_SHARD = re.compile(r"(card|commander)-([0-9]{1,9})\.js")

# A profile's long lists are most of the site's size. So each is stored as columns: only these, with
# positions for names, and with no more digits than a page shows.
_PICK = ("card", "decks", "eligible_decks", "estimated_inclusion", "synergy")
_COLUMNS = {
    "commanders": (
        "commander", "decks", "eligible_decks", "inclusion_low", "estimated_inclusion", "rests_on",
    ),
    "partners": ("card", "score", "together", "relation", "rests_on"),
    "substitutes": ("card", "score", "quality", "decks", "edhrec_decks"),
    "history": ("quarter", "decks", "eligible_decks"),
    "cards": _PICK,
    "synergy_cards": _PICK,
    "average_deck": ("card", "quantity", "type"),
}  # fmt: skip
_DIGITS = {
    "score": 2,
    "quality": 2,
    "synergy": 3,
    "edhrec_share": 3,
    "inclusion_low": 3,
    "estimated_inclusion": 3,
}
_UNSHOWN = {"card", "identity", "mana_cost", "type_line", "price", "share", "pairings"}


def data_folder(pages: Pages) -> str:
    """Return the data's folder. It is named after the build, so no page loads another's data."""
    return f"data/{pages.built_at:%Y%m%dT%H%M%S%f}"


def pack(value: object) -> str:
    """Encode a value as gzipped JSON in base 64, which `unpack` in common.js decodes."""
    return b64encode(gzip.compress(msgspec.json.encode(value), compresslevel=6, mtime=0)).decode()


class Lookups:
    """Makes the data files: all at once for a written report, or one at a time for the server."""

    def __init__(self, pages: Pages) -> None:
        self._pages = pages

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the name and content of every data file, using a few large queries."""
        yield "index.js", self._index(_SHARD_SIZES)
        yield "pictures.js", self._pictures
        for kind, size in _SHARD_SIZES.items():
            names, profiles = self._names[kind], self._profiles(kind, None)
            for shard, start in enumerate(range(0, len(names), size)):
                yield f"{kind}-{shard}.js", self._shard(names[start : start + size], profiles)

    def read(self, file: str) -> bytes | None:
        """Make one data file, or return None. Each shard holds one name, so it is quick to make."""
        if file == "index.js":
            return self._index_of_single_names
        if file == "pictures.js":
            return self._pictures
        if not (asked := _SHARD.fullmatch(file)):
            return None
        kind, position = asked[1], int(asked[2])
        names = self._names[kind][position : position + 1]
        return self._shard(names, self._profiles(kind, names[0])) if names else None

    @cached_property
    def _commanders(self) -> dict[str, dict[str, Any]]:
        """Return each commander's identity and deck counts, even if it leads only in pairs."""
        found: dict[str, dict[str, Any]] = {}
        for format in self._pages.formats:
            for row in self._pages.commanders(format):
                members = ((c.name, c.identity) for c in self._pages.members(row["commander"]))
                for name, identity in chain([(row["commander"], row["identity"])], members):
                    found.setdefault(name, {"identity": identity, "decks": {}, "edhrec_decks": 0})
                found[row["commander"]]["decks"][format] = row["decks"]
                found[row["commander"]]["edhrec_decks"] += row["edhrec_decks"] or 0
        return dict(sorted(found.items()))

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {"card": list(self._pages.cards), "commander": list(self._commanders)}

    @cached_property
    def _positions(self) -> dict[str, dict[str, int]]:
        return {
            kind: {name: at for at, name in enumerate(names)} for kind, names in self._names.items()
        }

    def _index(self, shard_sizes: dict[str, int]) -> bytes:
        pages, played = self._pages, self._pages.profiles.card_decks()
        cards = [
            (name, card.identity, self._bans(card), played.get(name, 0), card_price(card))
            for name, card in pages.cards.items()
        ]
        commanders = [
            (
                name,
                row["identity"],
                {f: "banned" for f in pages.formats if pages.is_banned_commander(name, f)},
                row["decks"],
                row["edhrec_decks"],
            )
            for name, row in self._commanders.items()
        ]
        return _script({"shard_sizes": shard_sizes, "card": cards, "commander": commanders})

    def _bans(self, card: Card) -> dict[str, str]:
        formats = filter(card.is_banned, self._pages.formats)
        return {format: card.legality(format).replace("_", " ") for format in formats}

    @cached_property
    def _index_of_single_names(self) -> bytes:
        return self._index(dict.fromkeys(_SHARD_SIZES, 1))

    @cached_property
    def _pictures(self) -> bytes:
        cards = self._pages.cards.values()
        return _script([(card.name, card.scryfall_id) for card in cards if card.scryfall_id])

    def _profiles(self, kind: str, name: str | None) -> dict[str, list[msgspec.Raw]]:
        source, profiles = self._pages.profiles, defaultdict(list)
        found = source.card_pages(name) if kind == "card" else source.commander_pages(name)
        for owner, profile in found:
            lists = {key: self._as_columns(key, profile[key]) for key in _COLUMNS if key in profile}
            rest = {
                key: _rounded(key, value) if key in _DIGITS else value
                for key, value in profile.items()
                if key not in lists and key not in _UNSHOWN
            }
            profiles[owner].append(msgspec.Raw(msgspec.json.encode(rest | {"lists": lists})))
        return profiles

    def _as_columns(self, key: str, rows: list[msgspec.Struct]) -> dict[str, list[Any]]:
        columns = {}
        for field in _COLUMNS[key] if rows else ():
            values = list(map(attrgetter(field), rows))
            if field in self._positions:
                values = list(map(self._positions[field].__getitem__, values))
            elif field in _DIGITS:
                values = [_rounded(field, value) for value in values]
            columns[field] = values
        return columns

    def _shard(self, names: list[str], profiles: dict[str, list[msgspec.Raw]]) -> bytes:
        return _script(
            [
                {"cards": list(map(_facts, self._pages.members(name))), "profiles": profiles[name]}
                for name in names
            ]
        )


def _rounded(field: str, value: float | None) -> float | None:
    """Round a value to the digits that a page shows, but never round a small one to zero."""
    return value and (round(value, _DIGITS[field]) or float(f"{value:.1g}"))


def _facts(card: Card) -> dict[str, Any]:
    shown = ("name", "mana_cost", "type_line", "rules_text", "power", "toughness", "oracle_id")
    prices = {"usd": card_price(card, "usd"), "eur": card_price(card, "eur")}
    return {fact: getattr(card, fact) for fact in shown} | prices


def _script(value: object) -> bytes:
    return f'deliver("{pack(value)}")\n'.encode()
