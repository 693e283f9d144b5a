"""The stage that fills `decks`, with each deck's combos, lowest bracket and price."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.cards.mana.lands import plays_as_land
from decklore.codec import encode
from decklore.decks.brackets import CARD_LIMITS
from decklore.decks.combos import ComboIndex
from decklore.decks.price import card_price
from decklore.decks.rules import Deck
from decklore.measures.matrix import Float64Array
from decklore.pipeline.accept.accepted import UNPUBLISHED_COLUMNS
from decklore.pipeline.accept.packed_decks import NO_COMPANION, PackedDeckFile, PackedDecks
from decklore.pipeline.stages.combo_finder import ComboFinder
from decklore.pipeline.step_cache import StepRunner
from decklore.store.published.staging import Staging

_SHAPE = ("library_size", "lands", "commander_mana_value", "commander_turn")
_ROWS_AT_ONCE = 1 << 19
"""An insert copies its rows, so those of a large corpus go in parts."""


class _BracketRules(NamedTuple):
    limited: NDArray[np.uint8]
    """A row for each of `CARD_LIMITS`, which marks the cards that it applies to."""
    combos: ComboFinder


class _DeckFacts(NamedTuple):
    facts: pl.DataFrame
    """A row for each deck of a batch, with `lowest_bracket` and the columns of `_SHAPE`."""
    combos: pl.DataFrame
    """A row for each deck and combo that it holds. `list_id` counts from the batch's start.

    `combo` is the combo's position in the `ComboFinder`.
    """


def add_decks(
    staging: Staging,
    decks: pl.DataFrame,
    lists: PackedDeckFile,
    cards: pl.DataFrame,
    catalog: Catalog,
    rules: Catalog,
    index: ComboIndex | None,
    runner: StepRunner,
) -> None:
    """Store the decks. `catalog` gives the prices, which no cached step may depend on."""
    cards = cards.select(
        "mana_value", "turn", plays_as_land=pl.Series(map(plays_as_land, rules.cards))
    )
    brackets = runner.once(_bracket_rules, rules, index=index)
    found = runner.cached(_facts, lists, cards=cards, catalog=rules, rules=brackets)
    parts, held = [], []
    for batch, (facts, combos) in zip(lists.batches, found, strict=True):
        parts.append(facts)
        held.append(combos.select("combo", pl.col("list_id") + batch.start))
    prices = np.array([card_price(card) or 0.0 for card in catalog.cards])
    price = pl.Series(np.concatenate(list(runner.map(_prices, lists, prices=prices))))
    facts = pl.concat(parts).with_columns(price_usd=price)[decks["list_id"]]

    decks = decks.hstack(facts)
    shown = decks.select(
        pl.exclude(*UNPUBLISHED_COLUMNS, *facts.columns),
        pl.when(pl.col("format") != "duel").then("lowest_bracket"),
        pl.when(pl.col("price_usd") > 0).then(pl.col("price_usd").round(2)),
    )
    for rows in shown.iter_slices(_ROWS_AT_ONCE):
        staging.insert("decks", rows)
    shapes = decks.select("deck_id", *_SHAPE, is_duel=pl.col("format") == "duel")
    staging.insert("internal.deck_shapes", shapes.filter(decks["has_quantities"]))
    _add_deck_combos(staging, decks, pl.concat(held), brackets.combos)
    if index:
        staging.insert("internal.combo_index", pl.DataFrame({"content": [encode(index)]}))


def _add_deck_combos(
    staging: Staging, decks: pl.DataFrame, held: pl.DataFrame, finder: ComboFinder
) -> None:
    """Store the combos of the accepted decks. They stay numbers until they are inserted."""
    facts = decks.select("list_id", "deck_id", is_duel=pl.col("format") == "duel")
    multiplayer = finder.ids.is_in(finder.multiplayer_ids).arg_true().cast(pl.Int32)
    combos = (
        held.join(facts, "list_id", maintain_order="left")
        .remove(pl.col("combo").is_in(multiplayer.implode()), is_duel=True)
        .select("deck_id", "combo")
        .sort("deck_id", maintain_order=True)
    )
    for rows in combos.iter_slices(_ROWS_AT_ONCE):
        staging.insert("deck_combos", rows.select("deck_id", combo_id=finder.ids[rows["combo"]]))


def _prices(lists: PackedDecks, prices: Float64Array) -> Float64Array:
    companions = np.where(lists.companions == NO_COMPANION, 0, prices[lists.companions])
    return np.asarray(lists.copies() @ prices + companions)


def _bracket_rules(catalog: Catalog, index: ComboIndex | None) -> _BracketRules:
    return _BracketRules(
        np.array([[*map(limit.applies_to, catalog.cards)] for limit in CARD_LIMITS], np.uint8),
        ComboFinder.of(list(index or ())),
    )


def _facts(
    lists: PackedDecks, cards: pl.DataFrame, catalog: Catalog, rules: _BracketRules
) -> _DeckFacts:
    plays = _with_companions(lists)
    brackets = np.ones(len(lists), np.int64)
    for limit, is_limited in zip(CARD_LIMITS, rules.limited, strict=True):
        counts = plays @ is_limited
        by_count = np.array([*map(limit.lowest_bracket, range(counts.max(initial=0) + 1))])
        brackets = np.maximum(brackets, by_count[counts])
    rows, combos = rules.combos.held(plays, partial(_plain_deck, lists, list(catalog.cards)))
    np.maximum.at(brackets, rows, rules.combos.rated(combos, lists.leaders[rows]))
    facts = _shapes(lists, cards).with_columns(lowest_bracket=brackets)
    held = pl.DataFrame({"list_id": rows, "combo": combos}).cast(pl.Int32)
    return _DeckFacts(facts.cast(pl.Int32), held)


def _shapes(lists: PackedDecks, cards: pl.DataFrame) -> pl.DataFrame:
    library = lists.copies()
    library.data[lists.is_commander()] = 0
    first, last = (cards[card_ids] for card_ids in lists.leaders.T)
    return pl.select(
        library_size=pl.Series(library.sum(axis=1)),
        lands=pl.Series(library @ cards["plays_as_land"].to_numpy().astype(np.int16)),
        commander_mana_value=pl.min_horizontal(first["mana_value"], last["mana_value"]).ceil(),
        commander_turn=pl.min_horizontal(first["turn"], last["turn"]).fill_null(1),
    )


def _with_companions(lists: PackedDecks) -> csr_array:
    plays, rows = lists.plays(), np.flatnonzero(lists.companions != NO_COMPANION)
    beside = csr_array(([1] * len(rows), (rows, lists.companions[rows])), plays.shape, np.uint8)
    return plays.maximum(beside) if len(rows) else plays


def _plain_deck(lists: PackedDecks, cards: list[Card], row: int) -> Deck:
    first, last, companion = lists.zones[row].tolist()
    entries = lists.entries[slice(*lists.starts[row : row + 2])]
    held = [cards[card_id] for card_id in entries["card_id"].tolist()]
    return Deck(
        [held[at] for at in sorted({first, last})],
        dict(zip(held, np.maximum(entries["quantity"], 1).tolist(), strict=True)),
        None if companion == NO_COMPANION else cards[companion],
    )
