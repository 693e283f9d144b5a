"""One legal deck that stands for all of a commander's."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.colours import COLOURS, MASKS
from decklore.measures.counting import shrunk_share
from decklore.measures.inclusion import SETTINGS as INCLUSION
from decklore.measures.matrix import Floats, Ints, identity_masks

TYPES = (
    "Basic land", "Land", "Creature", "Planeswalker", "Instant", "Sorcery", "Artifact",
    "Enchantment", "Other",
)  # fmt: skip
"""A card counts under the first that it has."""

_BASIC, _LAND = 0, 1
_MANA = f"{COLOURS}C"
_DECK_SIZE = 100
_USUAL_LANDS = 37
"""For a commander none of whose lists says how many lands it has."""


@dataclass(frozen=True)
class _SlotFacts:
    """A row for each card."""

    types: Ints
    """Positions in `TYPES`."""
    copy_limits: Ints
    symbols: Ints
    """How often each kind of mana is in its cost."""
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


def average_decks(decks: pl.DataFrame, played: pl.DataFrame, cards: pl.DataFrame) -> pl.DataFrame:
    """`commander`, `card_id`, `quantity` and `type`.

    `played` is `Inclusion.by_commander`. `decks` also has each deck's `lands`, and `cards` each
    card's `copy_limit`, usual `chance` and whether it `is_legal`.
    """
    facts, masks = _SlotFacts.of(cards), identity_masks(cards["identity"])
    is_legal = cards["is_legal"].to_numpy()
    is_basic, usual = cards["is_basic"].to_numpy(), cards["chance"].to_numpy()
    by_commander = played.partition_by("commander", as_dict=True)
    rows = []
    for commander, identity, lands, weight in _commanders(decks).iter_rows():
        own = by_commander[commander,]
        leaders, others = own["card_id"].filter(own["leads"]), own["card_id"].to_numpy()
        rows += [(commander, card, 1, "Commander") for card in leaders]
        # A basic land that none of the decks plays has its chance too.
        chosen, chances = (
            np.zeros(cards.height),
            shrunk_share(0, weight, usual, INCLUSION.prior_decks),
        )
        chosen[others], chances[others] = own["weight"], own["chance"]
        chosen[leaders] = 0
        ids = np.flatnonzero((chosen > 0) | is_basic)
        ids = ids[np.argsort(-chances[ids], kind="stable")]
        chosen = chosen[ids]
        type_means = np.bincount(facts.types[ids], chosen, len(TYPES)) / weight
        fits = is_legal[ids] & (masks[ids] & ~np.uint8(MASKS[identity]) == 0)
        size = _DECK_SIZE - len(leaders)
        deck = _average_deck(ids[fits], chosen[fits], type_means, size, lands, facts)
        rows += [(commander, card, n, TYPES[facts.types[card]]) for card, n in deck.items()]
    return pl.DataFrame(rows, ["commander", "card_id", "quantity", "type"], orient="row")


def _commanders(decks: pl.DataFrame) -> pl.DataFrame:
    """Each `commander`, its commonest `identity`, its mean `lands` and its decks' `weight`."""
    lands, weight = pl.col("lands"), pl.col("weight")
    mean_lands = (lands * weight).sum() / weight.filter(lands.is_not_null()).sum()
    return (
        decks.group_by("commander")
        .agg(
            pl.col("identity").mode().min(),
            mean_lands.fill_nan(_USUAL_LANDS).round().cast(pl.Int32),
            weight.sum(),
        )
        .sort("commander")
    )


def _average_deck(
    ranked: Ints, chosen: Floats, type_means: Floats, size: int, lands: int, facts: _SlotFacts
) -> dict[int, int]:
    """The copies of each card, in a deck of `size` cards without its commanders.

    `ranked` are the cards to choose from, likeliest first, and `chosen` counts their decks.
    `type_means` is how many different cards of each type the decks play.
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
    symbols = facts.symbols[list(deck)].sum(axis=0)
    nonbasic = min(lands, round(type_means[_LAND]))
    deck |= dict.fromkeys(ranked[types == _LAND][:nonbasic].tolist(), 1)

    is_basic = types == _BASIC
    count = size - sum(deck.values())
    return deck | _basics(ranked[is_basic], chosen[is_basic], symbols, count, facts)


def _basics(
    ranked: Ints, chosen: Floats, symbols: Ints, count: int, facts: _SlotFacts
) -> dict[int, int]:
    """The likeliest basic land of each colour, in proportion to the symbols that it pays for."""
    if not len(ranked):
        return {}
    mana, firsts = np.unique(facts.produces[ranked].argmax(axis=1), return_index=True)
    # A basic that none of the decks plays is the last resort.
    copies = _apportion((symbols[mana] + 1) * np.maximum(chosen[firsts], 1e-9), count)
    return {int(card): int(n) for card, n in zip(ranked[firsts], copies, strict=True) if n}


def _apportion(weights: Floats, total: int) -> Ints:
    """Whole numbers in proportion to the weights, that add up to `total`."""
    ends: Ints = np.rint(weights.cumsum() * total / (weights.sum() or 1)).astype(np.int64)
    return np.diff(ends, prepend=0)
