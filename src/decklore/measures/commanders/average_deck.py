"""Builds a commander's average deck: one legal list that is typical of all its decks."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.cards.card import DECK_SIZE
from decklore.colours import COLOURS, MASKS
from decklore.measures import PRIOR_DECKS, USUAL_LANDS
from decklore.measures.counting import shrunk_share
from decklore.measures.matrix import Float64Array, Ints, identity_masks

TYPES = (
    "Basic land", "Land", "Creature", "Planeswalker", "Instant", "Sorcery", "Artifact",
    "Enchantment", "Other",
)  # fmt: skip
"""The sections of an average deck. A card belongs to the first of these types that it has."""

_BASIC, _LAND = 0, 1
_MANA = f"{COLOURS}C"


@dataclass(frozen=True)
class _SlotFacts:
    """The facts about cards that an average deck needs. Each array is indexed by card id."""

    types: Ints
    """Each card's type, as a position in `TYPES`."""
    copy_limits: Ints
    symbols: Ints
    """How many symbols of each kind of mana each card's cost has."""
    produces: NDArray[np.bool_]

    @classmethod
    def of(cls, cards: pl.DataFrame) -> "_SlotFacts":
        has_type = [cards["types"].list.contains(name) for name in TYPES[1:-1]]
        return cls(
            np.column_stack([cards["is_basic"], *has_type, np.ones(cards.height)]).argmax(axis=1),
            cards["copy_limit"].to_numpy(),
            np.column_stack([cards["mana_cost"].str.count_matches(mana) for mana in _MANA]),
            np.column_stack([cards["produces"].str.contains(mana) for mana in _MANA]),
        )


def average_decks(
    commanders: pl.DataFrame, played: pl.DataFrame, cards: pl.DataFrame
) -> pl.DataFrame:
    """Return every commander's average deck, as `commander`, `card_id`, `quantity` and `type`.

    `commanders` has each `commander`, its `leaders`, `identity`, mean `lands` and total `weight`.
    `played` has the `weight` and `chance` of each other card under it. `cards` also has each card's
    `copy_limit`, its usual `chance` and whether it `is_legal`.
    """
    facts, masks = _SlotFacts.of(cards), identity_masks(cards["identity"])
    is_legal = cards["is_legal"].to_numpy()
    ranked = commanders.select("commander", "leaders", "identity", "lands", "weight").join(
        _ranked(commanders, played, cards), on="commander", maintain_order="left"
    )
    ends = ranked["card_id"].list.len().cum_sum().to_numpy()[:-1]
    lists = (
        np.split(ranked[name].explode().to_numpy(), ends) for name in ("card_id", "weight_right")
    )
    staples = _staples(cards, facts)
    rows = []
    for (commander, leaders, identity, lands, weight), ids, chosen in zip(
        ranked.drop("card_id", "weight_right").iter_rows(), *lists, strict=False
    ):
        type_means = np.bincount(facts.types[ids], chosen, len(TYPES)) / weight
        other_colours = ~np.uint8(MASKS[identity])
        fits = is_legal[ids] & (masks[ids] & other_colours == 0)
        spares = staples[masks[staples] & other_colours == 0][:DECK_SIZE]
        spares = spares[~np.isin(spares, leaders)]
        size = DECK_SIZE - len(leaders)
        land_count = USUAL_LANDS if lands is None else round(lands)
        deck = _average_deck(ids[fits], chosen[fits], spares, type_means, size, land_count, facts)
        rows += [(commander, card, 1, "Commander") for card in leaders]
        rows += [(commander, card, n, TYPES[facts.types[card]]) for card, n in deck.items()]
    schema = {"commander": pl.String, "card_id": pl.Int32, "quantity": pl.Int32, "type": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def deck_summaries(decks: pl.DataFrame, played: pl.DataFrame) -> pl.DataFrame:
    """Return each `commander` with its `leaders`, usual `identity`, mean `lands` and `weight`."""
    lands, weight = pl.col("lands"), pl.col("weight")
    mean_lands = (lands * weight).sum() / weight.filter(lands.is_not_null()).sum()
    return (
        decks.group_by("commander")
        .agg(pl.col("identity").mode().min(), mean_lands.fill_nan(None), weight.sum())
        .join(played.filter("leads").group_by("commander").agg(leaders="card_id"), on="commander")
        .sort("commander")
    )


def land_counts(decks: pl.DataFrame, copies: csr_array, cards: pl.DataFrame) -> pl.Series:
    """Count each deck's lands as 100 less its spells, which needs no quantities of lands.

    The count is null for a list without quantities that has a spell of which several are allowed.
    """
    is_spell = ~cards["is_land"].to_numpy()
    several = copies @ (is_spell & (cards["copy_limit"].to_numpy() > 1)).astype(np.int16) > 0
    lands = pl.Series(DECK_SIZE - copies @ is_spell.astype(np.int16)).cast(pl.Float64).clip(0)
    return lands.set(pl.Series(several) & ~decks["has_quantities"], None)


def _staples(cards: pl.DataFrame, facts: _SlotFacts) -> Ints:
    """List the legal spells that the format plays, likeliest first."""
    chance = cards["chance"].to_numpy()
    ids = np.flatnonzero(cards["is_legal"].to_numpy() & (facts.types > _LAND) & (chance > 0))
    return ids[np.argsort(-chance[ids], kind="stable")]


def _ranked(commanders: pl.DataFrame, played: pl.DataFrame, cards: pl.DataFrame) -> pl.DataFrame:
    """List each commander's cards and their weights, likeliest first, adding every basic land."""
    basics = cards.filter("is_basic").select("card_id", "chance")
    every = commanders.select("commander", "weight").join(basics, how="cross")
    weight, usual = every["weight"].to_numpy(), every["chance"].to_numpy()
    unplayed = every.with_columns(
        weight=pl.lit(0.0), chance=shrunk_share(0, weight, usual, PRIOR_DECKS)
    ).join(played, on=["commander", "card_id"], how="anti")
    return (
        pl.concat([played.select(unplayed.columns), unplayed], how="vertical_relaxed")
        .sort("chance", "card_id", descending=[True, False])
        .group_by("commander")
        .agg("card_id", "weight")
    )


def _average_deck(
    ranked: Ints,
    chosen: Float64Array,
    spares: Ints,
    type_means: Float64Array,
    size: int,
    lands: int,
    facts: _SlotFacts,
) -> dict[int, int]:
    """Choose `size` cards to go with the commanders, and return the copies of each by card id.

    `ranked` are the cards to choose from, likeliest first, and `chosen` counts their decks.
    `type_means` is how many different cards of each type the decks play. If too few spells are
    known for the commander, `spares` take the slots that would otherwise go to more basic lands.
    """
    types = facts.types[ranked]
    quotas = _apportion(type_means[_LAND + 1 :], round(type_means[_LAND + 1 :].sum()))
    in_quota = np.zeros(len(ranked), dtype=bool)
    for kind, quota in enumerate(quotas, _LAND + 1):
        in_quota[np.flatnonzero(types == kind)[:quota]] = True

    spells = size - lands
    deck = dict.fromkeys(ranked[in_quota][:spells].tolist(), 1)
    room = spells - len(deck)
    for card in [card for card in deck if facts.copy_limits[card] > 1]:
        deck[card] = min(int(facts.copy_limits[card]), 1 + room)
        room -= deck[card] - 1
    deck |= dict.fromkeys(ranked[~in_quota & (types > _LAND)][:room].tolist(), 1)
    if missing := spells - sum(deck.values()):
        deck |= dict.fromkeys(spares[~np.isin(spares, list(deck))][:missing].tolist(), 1)
    symbols = facts.symbols[list(deck)].sum(axis=0)
    nonbasic = min(lands, round(type_means[_LAND]))
    deck |= dict.fromkeys(ranked[types == _LAND][:nonbasic].tolist(), 1)

    is_basic = types == _BASIC
    count = size - sum(deck.values())
    return deck | _basics(ranked[is_basic], chosen[is_basic], symbols, count, facts)


def _basics(
    ranked: Ints, chosen: Float64Array, symbols: Ints, count: int, facts: _SlotFacts
) -> dict[int, int]:
    """Share `count` slots among each colour's likeliest basic land, by the spells' mana symbols."""
    if not len(ranked):
        return {}
    mana, firsts = np.unique(facts.produces[ranked].argmax(axis=1), return_index=True)
    # A basic that none of the decks plays is the last resort.
    copies = _apportion((symbols[mana] + 1) * np.maximum(chosen[firsts], 1e-9), count)
    return {int(card): int(n) for card, n in zip(ranked[firsts], copies, strict=True) if n}


def _apportion(weights: Float64Array, total: int) -> Ints:
    """Split `total` into whole numbers that are in proportion to the weights."""
    ends: Ints = np.rint(weights.cumsum() * total / (weights.sum() or 1)).astype(np.int64)
    return np.diff(ends, prepend=0)
