"""Writes the data files behind the site's search and its pages of cards, commanders and themes.

index.js lists the names. A name's position there tells which shard file holds its data.
"""

import gzip
import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec

from decklore.cards.card import Card
from decklore.corpus.site_data.overview import Pages
from decklore.corpus.site_data.profiles import Profiles
from decklore.decks.commanders import possible_partners
from decklore.decks.price import card_price

_SHARD_SIZES = {"card": 128, "commander": 16, "theme": 4}
_SHARD = re.compile(r"(card|commander|theme)-([0-9]{1,9})\.js")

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
    "theme_cards": ("card", "weight"),
    "followers": ("commander", "share", "decks"),
}  # fmt: skip
_DIGITS = {
    "score": 2,
    "quality": 2,
    "weight": 2,
    "share": 3,
    "synergy": 3,
    "edhrec_share": 3,
    "inclusion_low": 3,
    "estimated_inclusion": 3,
}
_UNSHOWN = {"card", "identity", "mana_cost", "type_line", "price", "share", "pairings"}

_Entries = Callable[[str], dict[str, Any]]
"""Gives all that a shard holds for a name."""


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
            names, entry = self._names[kind], self._entries(kind, None)
            for shard, start in enumerate(range(0, len(names), size)):
                yield f"{kind}-{shard}.js", _script([*map(entry, names[start : start + size])])
            # The next kind's data is read before this name would be rebound.
            del entry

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
        return _script([self._entries(kind, names[0])(names[0])]) if names else None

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
        return {
            "card": list(self._pages.cards),
            "commander": list(self._commanders),
            "theme": list(self._pages.themes.decks),
        }

    @cached_property
    def _positions(self) -> dict[str, dict[str, int]]:
        return {
            kind: {name: at for at, name in enumerate(names)} for kind, names in self._names.items()
        }

    @cached_property
    def _partners(self) -> dict[str, list[int]]:
        """Return, for each card that can be one of a pair, its partners' positions in the index."""
        positions = self._positions["card"]
        return {
            card.name: [positions[partner.name] for partner in partners]
            for card, partners in possible_partners(self._pages.cards.values()).items()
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
                self._commander_bans(name),
                row["decks"],
                row["edhrec_decks"],
            )
            for name, row in self._commanders.items()
        ]
        words = pages.themes.words()
        return _script(
            {
                "shard_sizes": shard_sizes,
                "card": cards,
                "commander": commanders,
                "theme": [(name, decks, words[name]) for name, decks in pages.themes.decks.items()],
                "history_days": pages.history.days(),
            }
        )

    def _commander_bans(self, commander: str) -> dict[str, str]:
        pages = self._pages
        return {f: "banned" for f in pages.formats if pages.is_banned_commander(commander, f)}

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

    def _entries(self, kind: str, name: str | None) -> _Entries:
        """Read the data of one name of a kind, or of all if `name` is None."""
        if kind == "theme":
            return self._theme_entry
        return self._card_entries(name) if kind == "card" else self._commander_entries(name)

    def _card_entries(self, card: str | None) -> _Entries:
        pages = self._pages
        history, themes = pages.history.of_cards(card), pages.themes.of_cards(card)
        profiles = self._by_name(pages.profiles.card_pages(card))
        return lambda name: {
            "cards": [_facts(pages.cards[name])],
            "profiles": profiles[name],
            "history": history(name),
            "themes": themes.get(name, []),
            "commander_bans": self._commander_bans(name) if pages.cards[name].can_lead else None,
            "pairs_with": self._partners.get(name, []),
        }

    def _commander_entries(self, commander: str | None) -> _Entries:
        pages = self._pages
        history = pages.history.of_commanders(commander)
        profiles = self._by_name(pages.profiles.commander_pages(commander))
        return lambda name: {
            "cards": list(map(_facts, pages.members(name))),
            "profiles": profiles[name],
            "history": history(name),
        }

    def _theme_entry(self, theme: str) -> dict[str, Any]:
        profile = self._pages.themes.profile(theme)
        return {"share": profile["share"], "profiles": [self._encoded(profile)]}

    def _by_name(self, found: Profiles) -> dict[str, list[msgspec.Raw]]:
        profiles = defaultdict(list)
        for owner, profile in found:
            profiles[owner].append(self._encoded(profile))
        return profiles

    def _encoded(self, profile: dict[str, Any]) -> msgspec.Raw:
        lists = {key: self._as_columns(key, profile[key]) for key in _COLUMNS if key in profile}
        rest = {
            key: _rounded(key, value) if key in _DIGITS else value
            for key, value in profile.items()
            if key not in lists and key not in _UNSHOWN
        }
        return msgspec.Raw(msgspec.json.encode(rest | {"lists": lists}))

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


def _rounded(field: str, value: float | None) -> float | None:
    """Round a value to the digits that a page shows, but never round a small one to zero."""
    return value and (round(value, _DIGITS[field]) or float(f"{value:.1g}"))


def _facts(card: Card) -> dict[str, Any]:
    shown = ("name", "mana_cost", "type_line", "rules_text", "power", "toughness", "oracle_id")
    prices = {"usd": card_price(card, "usd"), "eur": card_price(card, "eur")}
    return {fact: getattr(card, fact) for fact in shown} | prices


def _script(value: object) -> bytes:
    return f'deliver("{pack(value)}")\n'.encode()
