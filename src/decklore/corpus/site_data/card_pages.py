"""Gathers the data for the pages of cards, from the queries that answer `decklore card`."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
import polars as pl

from decklore.cards.card import Card
from decklore.corpus.questions.cards import (
    CARD_HISTORY,
    CARD_TRENDS,
    LEAST_DECKS,
    top_commanders_query,
)
from decklore.corpus.questions.substitute_ranking import SubstituteRanker
from decklore.corpus.questions.substitutes import SubstituteFilter
from decklore.corpus.site_data.combos import combos_version, listed_combos
from decklore.corpus.site_data.history import HistoryPages
from decklore.corpus.site_data.parts import Part, Table, edhrec_version, fingerprint
from decklore.corpus.site_data.report_cache import ReportCache
from decklore.decks.commanders import possible_partners
from decklore.decks.price import card_price
from decklore.decks.rules import is_banned_commander
from decklore.resources import query
from decklore.store.published.database import Database

_LISTED = 10
_PARTNERS = 20
_ASKED = "$card is null or name = $card"
_TEXT = "name, mana_cost, type_line, rules_text, power, toughness, oracle_id"
_COMMANDER_COLUMNS = (
    "card", "commander", "decks", "counted_decks", "inclusion_low", "estimated_inclusion",
)  # fmt: skip
_QUALITY = "select card, quality from card_quality where format = ?"
_THEMES = """
    select card, theme from theme_cards where $card is null or card = $card
    order by weight desc, theme
"""
# Nearly all of EDHREC's rows are rare ones, which are listed only for a card that has no others.
_WORTH_RANKING = """
    with common as materialized (from ({rates}) where decks >= $least_decks)
    from common
    union all
    from ({rates}) anti join (select distinct card from common) using (card)
"""
_MODELS = (
    "internal.likeness",
    "internal.substitute_answers",
    "internal.card_functions",
    "card_quality",
    "theme_cards",
    "(select format, card, other, score, rank, relation from synergies)",
)


def card_texts(database: Database, owners: pl.DataFrame) -> Table:
    """Give the text of each row's card, which is the column `name`, as the list `cards`."""
    texts = database.frame(
        f"select {_TEXT} from cards where name in (select unnest($names))",
        {"names": owners["name"].unique().to_list()},
    )
    return Table(owners.join(texts, on="name", maintain_order="left"), "cards")


def card_prices(owners: Sequence[str], cards: Sequence[Card]) -> Table:
    """Give the prices that go with `card_texts`."""
    prices = {
        currency: pl.Series([card_price(card, currency) for card in cards], dtype=pl.Float64)
        for currency in ("usd", "eur")
    }
    return Table(pl.DataFrame({"owner": pl.Series(owners, dtype=pl.String), **prices}), "cards")


class CardPages:
    """A card has a profile in the default format, and in every other format that plays it."""

    def __init__(
        self, database: Database, formats: list[str], default_format: str, cache: ReportCache
    ) -> None:
        self._database, self._formats, self._default_format = database, formats, default_format
        self._history, self._cache = HistoryPages(database), cache
        self._edhrec_commanders = lru_cache(1)(self._read_edhrec_commanders)

    def parts(self) -> dict[str, Part]:
        """Divide the data by what changes it: the card list, EDHREC, the models, or any night."""
        database = self._database
        return {
            "text": Part(
                self._text,
                128,
                lambda: [combos_version(database), fingerprint(database, "legality_history")],
            ),
            "edhrec": Part(
                self._edhrec,
                128,
                lambda: [
                    edhrec_version(database),
                    fingerprint(database, "internal.edhrec_card_totals"),
                ],
            ),
            "models": Part(
                self._models,
                128,
                lambda: [
                    [database.table_versions[table] for table in ("tags", "card_tags")],
                    fingerprint(database, *_MODELS),
                ],
            ),
            "nightly": Part(self._nightly, 128),
        }

    def _cards(self, card: str | None) -> Sequence[Card]:
        catalog = self._database.catalog
        return catalog.cards if card is None else [catalog.require(card)]

    def _text(self, card: str | None) -> Iterator[Table]:
        database, cards, asked = self._database, self._cards(card), {"card": card}
        facts = database.frame(
            f"select {_TEXT}, roles, is_game_changer from cards where {_ASKED}", asked
        )
        yield Table(
            facts.select(pl.col("name").alias("owner"), pl.exclude("roles", "is_game_changer")),
            "cards",
        )
        yield Table(facts.select("name", "roles", "is_game_changer"))
        yield Table(self._as_commanders(cards))
        for format in self._formats:
            names = [each.name for each in cards if each.legality(format) == "restricted"]
            restricted = pl.DataFrame({"owner": names}, {"owner": pl.String})
            yield Table(restricted.with_columns(is_restricted=True), format=format)
        yield Table(self._history.legality_changes(card), "legality_changes")
        yield Table(listed_combos(database, "card_combos", name=card), "other_combos")

    def _as_commanders(self, cards: Sequence[Card]) -> pl.DataFrame:
        """Say where each card that can lead is banned as a commander, and whom it can join."""
        # Finding the partners takes a while, and only a legendary card can have any.
        rows = [
            (
                card.name,
                card.can_lead,
                [format for format in self._formats if is_banned_commander([card], format)],
                [partner.card_id for partner in self._partners.get(card, ())],
            )
            for card in cards
            if card.can_lead or ("Legendary" in card.supertypes and card in self._partners)
        ]
        schema: dict[str, pl.DataType | type[pl.DataType]] = {
            "owner": pl.String,
            "can_lead": pl.Boolean,
            "banned_as_commander": pl.List(pl.String),
            "pairs_with": pl.List(pl.Int32),
        }
        return pl.DataFrame(rows, schema, orient="row")

    @cached_property
    def _partners(self) -> dict[Card, list[Card]]:
        return possible_partners(self._database.catalog.cards)

    def _edhrec(self, card: str | None) -> Iterator[Table]:
        leaders = self._edhrec_commanders(card).select(_COMMANDER_COLUMNS)
        yield Table(leaders, "edhrec_commanders", "commander")
        yield Table(self._history.series("share", card))

    def _read_edhrec_commanders(self, card: str | None) -> pl.DataFrame:
        """Rank only the commanders that EDHREC describes, which takes millions of rows."""

        def read() -> pl.DataFrame:
            rates = query("card_rates")
            rates = _WORTH_RANKING.format(rates=rates) if card is None else rates
            return self._top_commanders(rates, "commander", card, "edhrec")

        if card is not None:
            return read()
        inputs = "commanders of cards", edhrec_version(self._database)
        return self._cache.value(inputs, pl.DataFrame, read)

    def _top_commanders(
        self, rates: str, format: str, card: str | None, rests_on: str
    ) -> pl.DataFrame:
        asked = {"format": format, "card": card, "rests_on": rests_on}
        limits = {"limit": _LISTED, "least_decks": LEAST_DECKS}
        return self._database.frame(top_commanders_query(rates), asked | limits)

    def _stored_commanders(self, format: str, card: str | None) -> Iterator[Table]:
        """List the top commanders that stored decks describe, with their ranks among all."""
        ranked = self._top_commanders(query("card_rates"), format, card, "decks")
        if format == "commander":
            counted = self._edhrec_commanders(card).join(ranked, on="card", how="semi")
            self._database.connection.register("rivals", pl.concat([ranked, counted]).to_arrow())
            limits = {"limit": _LISTED, "least_decks": LEAST_DECKS}
            ranked = self._database.frame(top_commanders_query("from rivals"), limits)
            self._database.connection.unregister("rivals")
        ranked = ranked.with_columns(
            rank=pl.int_range(pl.len()).over("card"), listed_commanders=pl.len().over("card")
        ).filter(rests_on="decks")
        yield Table(ranked.select(*_COMMANDER_COLUMNS[:-1], "rank"), "commanders", format)
        yield Table(ranked.select("card", "listed_commanders").unique("card"), format=format)

    def _models(self, card: str | None) -> Iterator[Table]:
        yield Table(self._database.frame(_THEMES, {"card": card}), "themes")
        yield from self._substitutes(self._cards(card))
        for format in self._formats:
            partners = self._partners_in(format, card)
            shown = partners.select(owner="card", card="other", score="score", relation="relation")
            yield Table(shown, "partners", format)

    def _partners_in(self, format: str, card: str | None) -> pl.DataFrame:
        asked = {"format": format, "card": card, "limit": _PARTNERS}
        return self._database.frame(query("card_partners"), asked)

    @cached_property
    def _ranker(self) -> SubstituteRanker:
        return SubstituteRanker(self._database, self._formats, SubstituteFilter())

    def _substitutes(self, cards: Sequence[Card]) -> Iterator[Table]:
        """Rank them in every format, played there or not, so that new decks change nothing."""
        database, formats = self._database, self._formats
        names = pl.Series([card.name for card in database.catalog.cards], dtype=pl.String)
        found = self._ranker.rank(cards, _LISTED)
        owners = pl.Series("owner", [card.name for card in cards], pl.String)
        yield Table(owners.to_frame().with_columns(job=pl.Series(found.jobs, dtype=pl.String)))
        for format, card_ids, scores in zip(formats, found.card_ids, found.scores, strict=True):
            is_listed = ~np.isnan(scores)
            rows = pl.DataFrame(
                {
                    "owner": owners.gather(is_listed.nonzero()[0]),
                    "card": names.gather(card_ids[is_listed]),
                    "score": scores[is_listed],
                }
            )
            quality = database.frame(_QUALITY, [format])
            rows = rows.join(quality, "card", "left", maintain_order="left")
            yield Table(rows, "substitutes", format)

    def _nightly(self, card: str | None) -> Iterator[Table]:
        """Read the prices, and all that counts stored decks."""
        database, cards = self._database, self._cards(card)
        yield card_prices([each.name for each in cards], cards)
        yield Table(self._history.series("price", card))
        for format in self._formats:
            asked = {"format": format, "card": card}
            is_default = format == self._default_format
            facts = database.frame(query("card_facts"), asked | {"unplayed": is_default})
            facts = facts.filter((pl.col("decks") > 0) | is_default).drop("share")
            if facts.is_empty():
                continue
            yield Table(facts, format=format)
            yield from self._stored_commanders(format, card)
            partners = self._partners_in(format, card)
            yield Table(partners.select("card", "together"), "partners", format)
            on_edhrec = (pl.col("rests_on") != "decks").any()
            yield Table(partners.group_by("card").agg(partners_on_edhrec=on_edhrec), format=format)
            history = database.frame(CARD_HISTORY, asked).drop("share")
            quarter = 4 * pl.col("quarter").dt.year() + pl.col("quarter").dt.quarter() - 1
            yield Table(history.with_columns(quarter=quarter), "quarters", format)
            yield Table(database.frame(CARD_TRENDS, asked).drop("change"), "trends", format)
            combos = listed_combos(database, "held_card_combos", format=format, name=card)
            yield Table(combos, "combos", format)
