"""What the site shows of a corpus, read in bulk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from decklore.cards.rules_text import plain_text
from decklore.corpus.cards import CardProfile, ban_list, card_profiles
from decklore.corpus.commanders import CommanderProfile, commander_profiles
from decklore.corpus.formats import default_format
from decklore.resources import query
from decklore.store.database import Database

Rows = list[dict[str, Any]]

LISTED = 10
"""The rows of a table on a page."""

_LAND_PAIRS = 5
_GRAPH_PARTNERS = 8
_CANDIDATE_PAIRS = 500
_STRAY_DATE_SHARE = 0.002


@dataclass(frozen=True)
class Partition:
    """The decks of one format and colour identity."""

    summary: dict[str, Any]
    """Its row of the table `partitions`."""
    most_played: Rows
    commanders: Rows
    strong_pairs: pl.DataFrame
    graph_cards: Rows
    influence: pl.Series
    """Of every pair of frequent cards that meet."""


class Pages:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.deck_counts = database.deck_counts
        self.default_format = default_format(database)
        self.built_at = database.built_at
        self.is_invented = bool(database.rows("select is_invented from internal.build")[0][0])

    def sources(self) -> list[str]:
        """The names of the deck sources and downloads that the build was made from."""
        return [name for (name,) in self._database.rows("select distinct source from provenance")]

    def health(self) -> dict[str, Rows]:
        """The `sources` of all decks, the `rejections` and the commonest `unresolved` names."""
        unresolved = "from unresolved_names order by decks desc, name limit $limit"
        return {
            "sources": self._frame(query("decks_by_source")).fill_null(0).to_dicts(),
            "rejections": self._frame(query("rejection_reasons")).to_dicts(),
            "unresolved": self._frame(unresolved, limit=LISTED).to_dicts(),
        }

    def identities(self, format: str) -> Rows:
        return self._frame("from partitions where format = $format", format=format).to_dicts()

    def partitions(self, format: str) -> Iterator[Partition]:
        # One query for all 32 identities takes a fraction of the time of one for each.
        most_played = self._frame(query("most_played_by_identity"), format=format, limit=LISTED)
        cards = self._frame(query("graph_cards"), format=format, limit=_GRAPH_PARTNERS)
        pairs = self._frame("from strong_pairs where format = $format", format=format)
        commanders = self.commanders(format)
        for summary in self.identities(format):
            identity = summary["identity"]
            influence = self._frame(
                "select influence from internal.influence_ids "
                "where format = $format and identity = $identity and together > 0",
                format=format,
                identity=identity,
            )
            yield Partition(
                summary,
                most_played.filter(identity=identity).to_dicts(),
                commanders.filter(identity=identity).head(LISTED).to_dicts(),
                pairs.filter(identity=identity),
                cards.filter(identity=identity).to_dicts(),
                influence.to_series(),
            )

    def played_cards(self, format: str) -> pl.DataFrame:
        return self._frame(
            "select card, identity, decks, share, is_basic from card_shares "
            "join cards on name = card where format = $format order by decks desc, card",
            format=format,
        )

    def commanders(self, format: str) -> pl.DataFrame:
        return self._frame(
            "select commander, identity, count(*) as decks from decks "
            "where format = $format group by all order by decks desc, commander",
            format=format,
        )

    def cards_by_colour_count(self, format: str) -> dict[int, int]:
        """How many distinct cards the decks with each number of colours play."""
        counts = (
            "select if(identity = 'C', 0, length(identity)), count(distinct card) "
            "from popularity where format = ? group by all"
        )
        return dict(self._database.rows(counts, [format]))

    def decks_by_quarter(self, format: str) -> dict[int, int]:
        """A quarter's number is four times its year, plus 0 to 3."""
        counts = self._frame(
            query("decks_by_quarter"), format=format, stray_share=_STRAY_DATE_SHARE
        )
        return dict(counts.iter_rows())

    def best_pairs(self, format: str, relation: str) -> Rows:
        """Each card is listed once, so that one tight cluster cannot fill the list."""
        candidates = self._frame(
            query("best_pairs"), format=format, relation=relation, limit=_CANDIDATE_PAIRS
        )
        best, listed = [], set[str]()
        for pair in candidates.iter_rows(named=True):
            if listed.isdisjoint(cards := (pair["card_a"], pair["card_b"])):
                best.append(pair)
                listed.update(cards)
        return best[:LISTED]

    def trends(self, format: str, direction: str) -> Rows:
        rows = self._frame(
            "select card, identity, since, earlier_share, recent_share "
            "from card_trends join cards on name = card "
            "where format = $format and direction = $direction "
            f"order by abs(sure_change) desc, card limit {LISTED}",
            format=format,
            direction=direction,
        ).to_dicts()
        is_banned = ban_list(self._database, format)
        return [row | {"is_banned": is_banned(row["card"])} for row in rows]

    @cached_property
    def card_families(self) -> pl.DataFrame:
        """`card`, `mana_value` and `family` of played spells. A family has one text and size."""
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

    def all_cards(self) -> Rows:
        return self._frame(
            "select name as card, identity, mana_cost, type_line, rules_text, oracle_id "
            "from cards order by name"
        ).to_dicts()

    def all_commanders(self) -> list[tuple[str, str, list[str]]]:
        """The label, identity and cards of each commander or pair that leads a deck."""
        return self._database.rows(
            "select commander, mode(identity order by identity), list(distinct card order by card) "
            "from decks join deck_cards using (deck_id) "
            "where is_commander group by commander order by commander"
        )

    def card_profiles(self, format: str) -> dict[str, CardProfile]:
        # Even an unplayed card has substitutes. Those of one format are enough for it.
        return card_profiles(self._database, format, unplayed=format == self.default_format)

    def commander_profiles(self, format: str) -> dict[str, CommanderProfile]:
        return commander_profiles(self._database, format)

    def _frame(self, sql: str, **parameters: object) -> pl.DataFrame:
        return self._database.frame(sql, parameters)


def listed_pairs(strong_pairs: pl.DataFrame) -> dict[str, Rows]:
    """The strongest `pairs`, and apart from them the strongest `land_pairs`."""
    ranked = strong_pairs.sort("strength", "card_a", "card_b", descending=[True, False, False])
    shown = ("card_a", "card_b", "strength", "influence", "lift", "together")
    return {
        "pairs": ranked.filter(is_land_pair=False).select(shown).head(LISTED).to_dicts(),
        "land_pairs": ranked.filter(is_land_pair=True).select(shown).head(_LAND_PAIRS).to_dicts(),
    }
