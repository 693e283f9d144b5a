"""Lists the cards, commanders and themes that have pages, with the parts of their data."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import polars as pl

from decklore.cards.card import Card
from decklore.colours import IDENTITIES
from decklore.corpus.site_data.card_pages import CardPages
from decklore.corpus.site_data.commander_pages import CommanderPages
from decklore.corpus.site_data.history import HistoryPages
from decklore.corpus.site_data.parts import Part, fingerprint
from decklore.corpus.site_data.report_cache import ReportCache
from decklore.corpus.site_data.themes import ThemePages
from decklore.decks.commanders import commander_mask
from decklore.decks.price import card_price
from decklore.decks.rules import is_banned_commander
from decklore.resources import query
from decklore.store.published.database import Database

_CARD_DECKS = """
    select coalesce(decks, 0) from cards left join ({shares}) on card = name order by card_id
"""
_UNPRICED_CARDS = "(select * exclude (price_usd, price_eur) from cards)"


def members(cards: Mapping[str, Card], commander: str) -> list[Card]:
    """Return the card of a commander, or the two cards of a pair."""
    names = [commander] if commander in cards else commander.split(" + ")
    return [cards[name] for name in names]


class Profiles:
    """The data behind the site's search and its pages of cards, commanders and themes."""

    def __init__(
        self, database: Database, formats: list[str], default_format: str, cache: ReportCache
    ) -> None:
        self._database, self._formats, self._default_format = database, formats, default_format
        self._cache, self._themes = cache, ThemePages(database)

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """Return the names of each kind. The site's files refer to a name by its position here."""
        return {
            "card": list(self._cards),
            "commander": list(self._commanders),
            "theme": list(self._themes.decks),
        }

    @cached_property
    def parts(self) -> dict[str, dict[str, Part]]:
        database, formats = self._database, self._formats
        return {
            "card": CardPages(database, formats, self._default_format, self._cache).parts(),
            "commander": CommanderPages(database, formats, self._commanders).parts(),
            "theme": self._themes.parts(),
        }

    @cached_property
    def common_inputs(self) -> object:
        """Identify what every part depends on, beyond its own inputs."""
        cards = fingerprint(self._database, _UNPRICED_CARDS)
        return cards, self._formats, self._commander_groups[0]

    def printings(self) -> list[str | None]:
        """Return the id of each card's picture on Scryfall."""
        return [card.scryfall_id for card in self._cards.values()]

    def index(self) -> dict[str, Any]:
        """Return what the search, and any list of names, shows of each name."""
        words = self._themes.words()
        return {
            "card": self._card_index(),
            "commander": self._commander_index(),
            "theme": [(name, decks, words[name]) for name, decks in self._themes.decks.items()],
            "history_days": HistoryPages(self._database).days(),
        }

    def _card_index(self) -> dict[str, Any]:
        def decks(shares: str, *parameters: str) -> list[int]:
            sql = _CARD_DECKS.format(shares=shares)
            return self._database.frame(sql, parameters).to_series().to_list()

        cards, bans = self._cards.values(), dict[int, dict[str, str]]()
        for format in self._formats:
            for card in cards:
                if card.is_banned(format):
                    ban = card.legality(format).replace("_", " ")
                    bans.setdefault(card.card_id, {})[format] = ban
        return {
            "names": self.names["card"],
            "identities": [card.identity for card in cards],
            "prices": list(map(card_price, cards)),
            "bans": bans,
            "decks": {f: decks("from card_shares where format = ?", f) for f in self._formats},
            "edhrec_decks": decks("from edhrec_shares"),
        }

    def _commander_index(self) -> list[tuple[object, ...]]:
        decks: dict[str, dict[str, int]] = {name: {} for name in self._commanders}
        edhrec_decks = dict.fromkeys(self._commanders, 0)
        for format, name, stored, counted in self._commander_counts.iter_rows():
            if name in decks:
                decks[name][format] = stored
                edhrec_decks[name] += counted
        return [
            (
                name,
                IDENTITIES[commander_mask(cards)],
                {f: "banned" for f in self._formats if is_banned_commander(cards, f)},
                decks[name],
                edhrec_decks[name],
            )
            for name, cards in self._commanders.items()
        ]

    @cached_property
    def _cards(self) -> dict[str, Card]:
        return {card.name: card for card in self._database.catalog.cards}

    @cached_property
    def _commander_counts(self) -> pl.DataFrame:
        return pl.concat(
            self._database.frame(
                query("commander_counts"), {"format": format, "commander": None}
            ).select(pl.lit(format).alias("format"), "commander", "decks", "edhrec_decks")
            for format in self._formats
        )

    @cached_property
    def _commander_groups(self) -> tuple[list[str], list[str]]:
        """Return the commanders that EDHREC knows, then the others, with the members of pairs.

        A night's new commanders are among the others, and so move none of the first.
        """

        def with_members(rows: pl.DataFrame) -> set[str]:
            return {
                name
                for label in rows["commander"]
                for name in (label, *(card.name for card in self._members(label)))
            }

        counts = self._commander_counts
        played = with_members(counts.filter((pl.col("decks") > 0) | (pl.col("edhrec_decks") > 0)))
        known = with_members(self._database.frame("select commander from edhrec_commanders"))
        return sorted(played & known), sorted(played - known)

    @cached_property
    def _commanders(self) -> dict[str, list[Card]]:
        return {name: self._members(name) for group in self._commander_groups for name in group}

    def _members(self, commander: str) -> list[Card]:
        return members(self._cards, commander)
