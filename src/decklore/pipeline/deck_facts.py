"""What `check` says of one deck, for every accepted deck: its combos, bracket and price."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl
from msgspec import msgpack
from scipy.sparse import csr_array

from decklore.decks.brackets import bracket_for_game_changers, limited_effect
from decklore.decks.combos import Combo, ComboIndex, may_have_obstacle, obstacle
from decklore.decks.price import card_price
from decklore.decks.rules import Deck
from decklore.measures.bitsets import pack_rows
from decklore.measures.matrix import Ints
from decklore.pipeline.accepted import Accepted
from decklore.store.publish import Staging

_DECKS_AT_ONCE = 4_096


class DeckFacts(NamedTuple):
    columns: pl.DataFrame
    """`lowest_bracket` and `price_usd`. Row i is `deck_id` i."""
    deck_combos: pl.DataFrame


def add_decks_and_combos(staging: Staging, accepted: Accepted, index: ComboIndex | None) -> None:
    facts = deck_facts(accepted, index)
    staging.insert("decks", accepted.matrix.decks.hstack(facts.columns))
    staging.insert("deck_combos", facts.deck_combos)
    if index:
        staging.insert("internal.combo_index", pl.DataFrame({"content": [msgpack.encode(index)]}))


def deck_facts(accepted: Accepted, index: ComboIndex | None) -> DeckFacts:
    cards, combos = accepted.catalog.cards, list(index or ())
    game_changers = np.array([card.is_game_changer for card in cards], dtype=np.int32)
    effects = np.array([limited_effect(card)[1] for card in cards], dtype=np.int8)
    prices = np.array([card_price(card) or 0.0 for card in cards])
    finder = _ComboFinder(accepted, combos)

    parts, held = [], []
    for first, copies in _copies(accepted):
        deck_ids, positions = finder.held(first, copies)
        counts = copies.sign() @ game_changers
        bracket = np.array([*map(bracket_for_game_changers, range(counts.max() + 1))])[counts]
        bracket = np.maximum(
            bracket, np.maximum.reduceat(effects[copies.indices], copies.indptr[:-1])
        )
        np.maximum.at(bracket, deck_ids - first, finder.brackets[positions])
        parts.append(pl.DataFrame({"lowest_bracket": bracket, "price_usd": copies @ prices}))
        held.append(pl.DataFrame({"deck_id": deck_ids, "combo_id": finder.ids.gather(positions)}))

    empty = pl.DataFrame(schema={"lowest_bracket": pl.Int64, "price_usd": pl.Float64})
    price = pl.col("price_usd")
    return DeckFacts(
        pl.concat([empty, *parts]).select(
            pl.when(accepted.matrix.decks["format"] != "duel").then("lowest_bracket"),
            pl.when(price > 0).then(price.round(2)),
        ),
        pl.concat([pl.DataFrame(schema={"deck_id": pl.Int64, "combo_id": pl.String}), *held]),
    )


def _copies(accepted: Accepted) -> Iterator[tuple[int, csr_array]]:
    """Runs of decks: the first `deck_id`, and the copies of each card or companion."""
    starts = accepted.matrix.plays.indptr
    for first in range(0, len(accepted.matrix), _DECKS_AT_ONCE):
        run = accepted.matrix.take(slice(first, first + _DECKS_AT_ONCE))
        quantities = accepted.quantities[starts[first] : starts[first + len(run)]]
        plays, names = run.plays, run.decks["companion"]
        # A list without quantities has at least one of each card.
        copies = csr_array((quantities.clip(1), plays.indices, plays.indptr), shape=plays.shape)
        rows = names.is_not_null().arg_true().to_numpy()
        card_ids = [accepted.catalog.require(name).card_id for name in names.drop_nulls()]
        companions = csr_array(([1] * len(rows), (rows, card_ids)), plays.shape, np.int16)
        yield first, copies + companions


class _ComboFinder:
    def __init__(self, accepted: Accepted, combos: list[Combo]) -> None:
        self.accepted, self.combos = accepted, combos
        self.ids = pl.Series([combo.id for combo in combos], dtype=pl.String)
        self.brackets = np.array([combo.bracket or 1 for combo in combos], dtype=np.int64)
        self.is_conditional = np.array(list(map(may_have_obstacle, combos)), dtype=np.bool_)
        # A row for each combo. A short one repeats its cards, which changes no intersection.
        width = max((len(combo.cards) for combo in combos), default=1)
        rows = [(list(combo.cards) * width)[:width] for combo in combos]
        self.card_ids = np.array(rows, dtype=np.int32).reshape(len(combos), width)
        self.sizes = np.array([len(combo.cards) for combo in combos], dtype=np.int64)

    def held(self, first: int, copies: csr_array) -> tuple[Ints, Ints]:
        """The `deck_id` and the combo's position, for each combo that a deck can run."""
        rows, positions = self._named(copies)
        order = np.lexsort((positions, rows))
        deck_ids, positions = rows[order] + first, positions[order]
        runs = np.ones(len(positions), dtype=np.bool_)
        plain_deck = lru_cache(maxsize=1)(partial(_plain_deck, self.accepted))
        for entry in np.flatnonzero(self.is_conditional[positions]):
            deck = plain_deck(int(deck_ids[entry]))
            runs[entry] = not obstacle(self.combos[positions[entry]], deck)
        return deck_ids[runs], positions[runs]

    def _named(self, copies: csr_array) -> tuple[Ints, Ints]:
        """Rows and combos where the deck has every card: the cards' sets of decks, intersected."""
        by_card = copies.sign().T.tocsr()
        live = np.flatnonzero((np.diff(by_card.indptr) > 0)[self.card_ids].all(axis=1))
        bits = pack_rows(by_card)
        common = bits[self.card_ids[live, 0]]
        for column in range(1, self.card_ids.shape[1]):
            longer = self.sizes[live] > column
            common[longer] &= bits[self.card_ids[live[longer], column]]
            kept = common.any(axis=1)
            live, common = live[kept], common[kept]
        combos, rows = np.nonzero(np.unpackbits(common, axis=1))
        return rows, live[combos]


def _plain_deck(accepted: Accepted, deck_id: int) -> Deck:
    matrix, catalog = accepted.matrix, accepted.catalog
    entries = slice(*matrix.plays.indptr[deck_id : deck_id + 2])
    leaders = matrix.leads.indices[slice(*matrix.leads.indptr[deck_id : deck_id + 2])]
    cards = [catalog.cards[card_id] for card_id in matrix.plays.indices[entries].tolist()]
    companion = matrix.decks["companion"][deck_id]
    return Deck(
        [catalog.cards[card_id] for card_id in leaders],
        dict(zip(cards, accepted.quantities[entries].clip(1).tolist(), strict=True)),
        catalog.require(companion) if companion else None,
    )
