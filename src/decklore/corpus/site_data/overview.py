"""Gathers the data for the site's overviews, lists of commanders and pages of colours."""

import os
from collections import defaultdict
from copy import copy
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.cards.card import Card
from decklore.cards.text.normalise import plain_text
from decklore.colours import IDENTITIES
from decklore.corpus.filters import Filters
from decklore.corpus.formats import default_format
from decklore.corpus.questions.ranking import counted_entries, current_metagame
from decklore.corpus.sample import (
    HAS_PLACE,
    HAS_RECORD,
    Sample,
    format_sample,
    frame_sample,
    samples_by,
)
from decklore.corpus.site_data.combos import listed_combos
from decklore.corpus.site_data.profiles import Profiles, members
from decklore.corpus.site_data.report_cache import ReportCache
from decklore.corpus.site_data.themes import ThemePages
from decklore.decks.commanders import commander_mask
from decklore.decks.rules import is_banned_commander
from decklore.resources import query
from decklore.store.published.database import Database

Rows = list[dict[str, Any]]

LISTED = 10
"""The number of rows in a short list."""
LONG_LIST = 50

_MOST_THREADS = 4
"""Each of DuckDB's threads keeps its own best rows of every card, about 100 MB at the real size."""
_LAND_PAIRS = 5
_GRAPH_PARTNERS = 8
_CANDIDATES = 500
_STRAY_DATE_SHARE = 0.002
_INFLUENCE = (
    "select identity, together, influence from internal.frequent_cards where format = $format"
)
_COMMUNITIES = """
    select identity, card, community, name as community_name, share
    from communities where format = $format order by card
"""


@dataclass(frozen=True)
class Partition:
    """The data for the page of one format and colour identity."""

    summary: dict[str, Any]
    """Its row of the table `partitions`."""
    most_played: Rows
    commanders: Rows
    strong_pairs: pl.DataFrame
    communities: pl.DataFrame
    graph_cards: str
    """JSON that lists each card of the graph, with its strongest partners."""
    influence: NDArray[np.floating]
    """The influence of every pair of frequent cards that share a deck."""


@dataclass(frozen=True)
class Metagame:
    """The entries on which a tournament format's commanders are ranked."""

    shares: pl.DataFrame
    """Each `commander` with its `entries` and their `share`."""
    sample: Sample


class Pages:
    """Runs the queries behind the site's pages, and keeps the results that several pages share."""

    def __init__(self, database: Database) -> None:
        self._database = database
        database.rows(f"set threads = {min(os.cpu_count() or 1, _MOST_THREADS)}")
        self.deck_counts = database.deck_counts
        self.default_format = default_format(database)
        self.built_at = database.built_at
        self.is_invented = bool(database.rows("select is_invented from internal.build")[0][0])
        self.themes = ThemePages(database)
        # One query for all 32 identities takes a fraction of the time of one for each.
        self._kept_frame = cache(self._frame)
        self._by_identity = cache(self._split_by_identity)
        self._graph_cards = cache(self._read_graph_cards)
        self.commanders = cache(self._commanders)
        self.metagame = cache(self._metagame)
        self.sample = cache(self._sample)
        self.result_samples = cache(self._result_samples)
        self._identity_samples = cache(partial(samples_by, database, "identity"))

    @cached_property
    def formats(self) -> list[str]:
        """Return the formats that have decks, and the default format even if it has none."""
        return [f for f, decks in self.deck_counts.items() if decks or f == self.default_format]

    @cached_property
    def cards(self) -> dict[str, Card]:
        return {card.name: card for card in self._database.catalog.cards}

    def profiles(self, cache: ReportCache) -> Profiles:
        """Return the data of cards, commanders and themes, which another thread may read."""
        database = copy(self._database)
        database.catalog = self._database.catalog
        database.connection = database.connection.cursor().execute("use decklore")
        return Profiles(database, self.formats, self.default_format, cache)

    def members(self, commander: str) -> list[Card]:
        return members(self.cards, commander)

    def identity_of(self, commander: str) -> str:
        return IDENTITIES[commander_mask(self.members(commander))]

    def is_banned_commander(self, commander: str, format: str) -> bool:
        return is_banned_commander(self.members(commander), format)

    def sources(self) -> tuple[list[str], list[str]]:
        """Return the names of the deck sources and of the downloads that the build used."""
        rows = self._database.rows("select distinct source, kind = 'download' from provenance")
        deck_sources = [name for name, is_download in rows if not is_download]
        return deck_sources, [name for name, is_download in rows if is_download]

    def prices_date(self) -> date | None:
        dates = "select max(as_of) from provenance where kind = 'download' and name = 'prices'"
        found: date | None = self._database.rows(dates)[0][0]
        return found

    def health(self) -> dict[str, Rows]:
        """Return the decks' `sources`, their `rejections` and the commonest `unresolved` names."""
        unresolved = "from unresolved_names order by decks desc, name limit $limit"
        return {
            "sources": self._frame(query("decks_by_source")).fill_null(0).to_dicts(),
            "rejections": self._frame(query("rejection_reasons")).to_dicts(),
            "unresolved": self._frame(unresolved, limit=LISTED).to_dicts(),
        }

    def identities(self, format: str) -> pl.DataFrame:
        return self._kept_frame("from partitions where format = $format", format=format)

    def partition(self, format: str, identity: str) -> Partition:
        def own(sql: str, **parameters: object) -> pl.DataFrame:
            return self._by_identity(sql, format=format, **parameters)[identity]

        pairs = own(_INFLUENCE)
        together, influence = (
            pairs[name].explode().drop_nulls().to_numpy() for name in ("together", "influence")
        )
        return Partition(
            own("from partitions where format = $format").row(0, named=True),
            own(query("most_played_by_identity"), limit=LONG_LIST).to_dicts(),
            [row for row in self.commanders(format) if row["identity"] == identity],
            own("from strong_pairs where format = $format"),
            own(_COMMUNITIES),
            self._graph_cards(format).get(identity, "[]"),
            influence[together > 0],
        )

    def _split_by_identity(self, sql: str, **parameters: object) -> dict[str, pl.DataFrame]:
        rows = self._frame(sql, **parameters)
        found = {part["identity"][0]: part for part in rows.partition_by("identity")}
        return defaultdict(rows.clear, found)

    def _read_graph_cards(self, format: str) -> dict[str, str]:
        cards = (
            self._frame(query("graph_cards"), format=format, limit=_GRAPH_PARTNERS)
            .select("identity", json=pl.struct(pl.exclude("identity")).struct.json_encode())
            .group_by("identity")
            .agg(pl.col("json").str.join(","))
        )
        return {identity: f"[{listed}]" for identity, listed in cards.iter_rows()}

    def played_cards(self, format: str) -> pl.DataFrame:
        return self._kept_frame(
            "select card, decks, share, is_basic, price_usd as price from card_shares "
            "join cards on name = card where format = $format order by decks desc, card",
            format=format,
        )

    def edhrec_cards(self, format: str, identity: str | None = None) -> Rows:
        """Return the most played cards on EDHREC, of exactly this identity if one is given."""
        cards = self._kept_frame(
            "select card, identity, decks, share, price_usd as price from edhrec_shares "
            "join cards on name = card where $format = 'commander' and not is_basic "
            "order by decks desc, card",
            format=format,
        )
        return (cards.filter(identity=identity) if identity else cards).head(LONG_LIST).to_dicts()

    def _commanders(self, format: str) -> Rows:
        """List a format's commanders, most played first. `change` is None for a steady one."""
        rows = self._frame(query("commander_list"), format=format)
        if (metagame := self.metagame(format)) is None:
            return rows.with_columns(entries=None, share=None).to_dicts()
        return (
            rows.join(metagame.shares, on="commander", how="left", maintain_order="left")
            .sort("entries", descending=True, nulls_last=True, maintain_order=True)
            .to_dicts()
        )

    def _metagame(self, format: str) -> Metagame | None:
        """Count entries as `decklore commanders` does. Casual decks are shown as they are."""
        if format == "commander":
            return None
        entries = current_metagame(counted_entries(self._database, Filters(format)), format)
        counts = entries.group_by("commander").len("entries")
        shares = counts.with_columns(share=pl.col("entries") / entries.height)
        return Metagame(shares, frame_sample(self._database, entries))

    def _sample(self, format: str, identity: str | None = None) -> Sample:
        """Describe all the stored decks of a format, or those of one colour identity."""
        if identity is None:
            return format_sample(self._database, format)
        return self._identity_samples(format).get(identity, Sample())

    def _result_samples(self, format: str) -> dict[str, Sample]:
        """Describe the entries behind the rates of `matches` and of `places`."""
        conditions = {"matches": HAS_RECORD, "places": HAS_PLACE}
        return {name: format_sample(self._database, format, c) for name, c in conditions.items()}

    def trend_samples(self, format: str, trend: dict[str, Any]) -> list[Sample]:
        """Describe the entries of the earlier and the recent period of a commander's trend."""
        first, since, last = (f"date '{trend[key]}'" for key in ("earlier_since", "since", "until"))
        periods = (f"{first} and {since} - 1", f"{since} and {last}")
        conditions = (f"is_entry and played between {period}" for period in periods)
        return [format_sample(self._database, format, each) for each in conditions]

    def cards_by_colour_count(self, format: str) -> dict[int, int]:
        """Count the distinct cards played by the decks of each number of colours."""
        counts = (
            "select if(identity = 'C', 0, length(identity)), count(distinct card) "
            "from popularity where format = ? group by all"
        )
        return dict(self._database.rows(counts, [format]))

    def decks_by_quarter(self, format: str) -> dict[int, int]:
        """Count the dated decks of each quarter. A key is four times the year, plus 0 to 3."""
        counts = self._frame(
            query("decks_by_quarter"), format=format, stray_share=_STRAY_DATE_SHARE
        )
        return dict(counts.iter_rows())

    def best_pairs(self, format: str, relation: str) -> Rows:
        """Return the best pairs, using each card once so that no cluster fills the list."""
        candidates = self._kept_frame(query("best_pairs"), format=format, limit=_CANDIDATES)
        best, listed = [], set[str]()
        for pair in candidates.filter(relation=relation).iter_rows(named=True):
            if listed.isdisjoint(cards := (pair["card_a"], pair["card_b"])):
                best.append(pair)
                listed.update(cards)
        return best[:LISTED]

    def combos(self, format: str) -> Rows:
        return listed_combos(self._database, "format_combos", LISTED, format=format).to_dicts()

    def trends(self, kind: str, format: str, direction: str) -> Rows:
        """Return the cards or commanders, as `kind` says, that most surely rise or fall."""
        return self._frame(
            f"from {kind}_trends where format = $format and direction = $direction "
            f"order by abs(sure_change) desc, {kind} limit {LISTED}",
            format=format,
            direction=direction,
        ).to_dicts()

    def same_text(self, format: str) -> Rows:
        """Pair popular cards with the most played card of the same text at another mana value."""
        members = self.played_cards(format).join(self._families, on="card", maintain_order="left")
        doubles = (
            members.unique("family", keep="first", maintain_order=True)
            .join(members, on="family", suffix="_other", maintain_order="left_right")
            .filter(pl.col("mana_value") != pl.col("mana_value_other"))
        )
        return doubles.unique("family", keep="first", maintain_order=True).head(LISTED).to_dicts()

    @cached_property
    def _families(self) -> pl.DataFrame:
        """Group the played spells into families that share their text, types and size."""
        cards = self._frame(
            "select name, type_line, rules_text, mana_value, "
            "concat_ws('/', types, power, toughness) as body "
            "from cards where not is_land and name in (select card from card_shares)"
        )
        return (
            cards.with_columns(text=plain_text(cards))
            .filter(pl.col("text").str.contains(r"\w"))
            .select("mana_value", card="name", family=pl.concat_str("body", "text"))
        )

    def _frame(self, sql: str, **parameters: object) -> pl.DataFrame:
        return self._database.frame(sql, parameters)


def listed_pairs(strong_pairs: pl.DataFrame) -> dict[str, Rows]:
    """Return the strongest `pairs`, with the `land_pairs` in a list of their own."""
    ranked = strong_pairs.sort("strength", "card_a", "card_b", descending=[True, False, False])
    shown = ("card_a", "card_b", "strength", "influence", "lift", "together", "rests_on")
    return {
        "pairs": ranked.filter(is_land_pair=False).select(shown).head(LISTED).to_dicts(),
        "land_pairs": ranked.filter(is_land_pair=True).select(shown).head(_LAND_PAIRS).to_dicts(),
    }
