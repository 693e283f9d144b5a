"""The build step for `decks`, with what `check` says of one: its combos, bracket and price."""

from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec import Struct, msgpack
from scipy.sparse import csr_array

from decklore.cards.catalog import Catalog
from decklore.decks.brackets import bracket_for_game_changers, limited_effect
from decklore.decks.combos import Combo, ComboIndex, may_have_obstacle, obstacle
from decklore.decks.price import card_price
from decklore.decks.rules import Deck
from decklore.measures.bitsets import pack_rows
from decklore.measures.matrix import Floats, Ints
from decklore.pipeline.accepted import DECK_COLUMNS, Accepted
from decklore.pipeline.lists import NO_COMPANION, Lists
from decklore.pipeline.workers import Workers
from decklore.store.publish import Staging

_DECKS_AT_ONCE = 2_048
_SHAPE = ("library_size", "lands", "commander_mana_value", "commander_turn")


class ListFacts(NamedTuple):
    facts: pl.DataFrame
    """For each list, its `lowest_bracket` and what its odds depend on."""
    combos: pl.DataFrame
    """The `position` of a list, and a `combo_id` that it holds."""


def add_decks(
    staging: Staging, accepted: Accepted, index: ComboIndex | None, workers: Workers
) -> None:
    decks, lists = accepted.decks, accepted.lists
    cards = accepted.cards.select("is_land", "mana_value", "turn")
    found = workers.cached(_facts, lists, cards=cards, rules=_Rules(accepted.rules, index))
    parts, held = [], []
    for batch, (facts, combos) in zip(lists.batches, found, strict=True):
        parts.append(facts)
        held.append(combos.select("combo_id", list_id=pl.col("position") + batch.start))
    prices = np.array([card_price(card) or 0.0 for card in accepted.catalog.cards])
    price = pl.Series(np.concatenate(list(workers.map(_prices, lists, prices=prices))))
    facts = pl.concat(parts).with_columns(price_usd=price)[decks["list_id"]]

    decks = decks.hstack(facts)
    shown = decks.select(
        *DECK_COLUMNS,
        pl.when(pl.col("format") != "duel").then("lowest_bracket"),
        pl.when(pl.col("price_usd") > 0).then(pl.col("price_usd").round(2)),
    )
    staging.insert("decks", shown)
    shapes = decks.select("deck_id", *_SHAPE, is_duel=pl.col("format") == "duel")
    staging.insert("internal.deck_shapes", shapes.filter(decks["has_quantities"]))
    combos = pl.concat(held).join(
        decks.select("list_id", "deck_id"), "list_id", maintain_order="left"
    )
    staging.insert("deck_combos", combos.drop("list_id").sort("deck_id", maintain_order=True))
    if index:
        staging.insert("internal.combo_index", pl.DataFrame({"content": [msgpack.encode(index)]}))


def _prices(lists: Lists, prices: Floats) -> Floats:
    companions = np.where(lists.companions == NO_COMPANION, 0, prices[lists.companions])
    return np.asarray(lists.copies() @ prices + companions)


class _Rules(Struct, frozen=True, dict=True):
    """Unpacked by the first job that needs it."""

    catalog: Catalog
    index: ComboIndex | None

    @cached_property
    def game_changers(self) -> Ints:
        return np.array([card.is_game_changer for card in self.catalog.cards], np.uint8)

    @cached_property
    def effects(self) -> Ints:
        return np.array([limited_effect(card)[1] for card in self.catalog.cards], np.int8)

    @cached_property
    def finder(self) -> "_ComboFinder":
        return _ComboFinder(self.catalog, list(self.index or ()))


def _facts(lists: Lists, cards: pl.DataFrame, rules: _Rules) -> ListFacts:
    plays = _with_companions(lists)
    counts = plays @ rules.game_changers
    brackets = np.array([*map(bracket_for_game_changers, range(counts.max(initial=0) + 1))])[counts]
    effects = np.maximum.reduceat(rules.effects[plays.indices], plays.indptr[:-1])
    rows, combos = rules.finder.held(lists, plays)
    np.maximum.at(brackets, rows, rules.finder.brackets[combos])
    facts = _shapes(lists, cards).with_columns(lowest_bracket=np.maximum(brackets, effects))
    held = pl.DataFrame({"position": rows.astype(np.int32), "combo_id": rules.finder.ids[combos]})
    return ListFacts(facts.cast(pl.Int32), held)


def _shapes(lists: Lists, cards: pl.DataFrame) -> pl.DataFrame:
    library = lists.copies()
    library.data[lists.is_commander()] = 0
    first, last = (cards[card_ids] for card_ids in lists.leaders.T)
    return pl.select(
        library_size=pl.Series(library.sum(axis=1)),
        lands=pl.Series(library @ cards["is_land"].to_numpy().astype(np.int16)),
        commander_mana_value=pl.min_horizontal(first["mana_value"], last["mana_value"]).ceil(),
        commander_turn=pl.min_horizontal(first["turn"], last["turn"]).fill_null(1),
    )


def _with_companions(lists: Lists) -> csr_array:
    plays, rows = lists.plays(), np.flatnonzero(lists.companions != NO_COMPANION)
    beside = csr_array(([1] * len(rows), (rows, lists.companions[rows])), plays.shape, np.uint8)
    return plays.maximum(beside) if len(rows) else plays


class _ComboFinder:
    def __init__(self, catalog: Catalog, combos: list[Combo]) -> None:
        self.catalog, self.combos = catalog, combos
        self.ids = pl.Series([combo.id for combo in combos], dtype=pl.String)
        self.brackets = np.array([combo.bracket or 1 for combo in combos], dtype=np.int64)
        self.is_conditional = np.array(list(map(may_have_obstacle, combos)), dtype=np.bool_)
        # A row for each combo. A short one repeats its cards, which changes no intersection.
        width = max((len(combo.cards) for combo in combos), default=1)
        rows = [(list(combo.cards) * width)[:width] for combo in combos]
        self.card_ids = np.array(rows, dtype=np.int32).reshape(len(combos), width)
        self.sizes = np.array([len(combo.cards) for combo in combos], dtype=np.int64)

    def held(self, lists: Lists, plays: csr_array) -> tuple[Ints, Ints]:
        """The list's position and the combo's, for each combo that a list can run."""
        found = [np.zeros((2, 0), np.int64)]
        for first in range(0, len(lists) if self.combos else 0, _DECKS_AT_ONCE):
            rows, combos = self._named(plays[first : first + _DECKS_AT_ONCE])
            found.append(np.array([rows + first, combos])[:, np.lexsort((combos, rows))])
        rows, combos = np.hstack(found)
        runs = np.ones(len(rows), dtype=np.bool_)
        plain_deck = lru_cache(maxsize=1)(partial(_plain_deck, lists, self.catalog))
        for entry in np.flatnonzero(self.is_conditional[combos]):
            runs[entry] = not obstacle(self.combos[combos[entry]], plain_deck(int(rows[entry])))
        return rows[runs], combos[runs]

    def _named(self, plays: csr_array) -> tuple[Ints, Ints]:
        """Rows and combos where the deck has every card: the cards' sets of decks, intersected."""
        by_card = plays.T.tocsr()
        by_card.resize(by_card.shape[0], _DECKS_AT_ONCE)
        is_played = np.diff(by_card.indptr) > 0
        live = np.flatnonzero(is_played[self.card_ids[:, 0]])
        live = live[is_played[self.card_ids[live]].all(axis=1)]
        bits = pack_rows(by_card).view(np.uint64)
        common = bits[self.card_ids[live, 0]]
        for column in range(1, self.sizes[live].max(initial=0)):
            common &= bits[self.card_ids[live, column]]
            kept = common.any(axis=1)
            live, common = live[kept], common[kept]
        combos, rows = np.nonzero(np.unpackbits(common.view(np.uint8), axis=1))
        return rows, live[combos]


def _plain_deck(lists: Lists, catalog: Catalog, row: int) -> Deck:
    cards, (first, last, companion) = catalog.cards, lists.zones[row].tolist()
    entries = lists.entries[slice(*lists.starts[row : row + 2])]
    held = [cards[card_id] for card_id in entries["card_id"].tolist()]
    return Deck(
        [held[at] for at in sorted({first, last})],
        dict(zip(held, np.maximum(entries["quantity"], 1).tolist(), strict=True)),
        None if companion == NO_COMPANION else cards[companion],
    )
