"""Why a card suits a deck, in facts that a player can check."""

from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.arrays import Flags, FloatArray, Ints, SparseRows, best
from decklore.measures.recommend.model_data import ROLES, TYPES, ModelData, Query
from decklore.measures.recommend.prior import CommanderPrior

_LEAST_PAIR_WEIGHT = 0.025
_LEAST_SHARED_PHRASES = 0.1
_LEAST_RARITY = 0.6
"""Of a type or keyword that makes a theme: it is on a sixteenth of all cards at most."""
_FEWEST_OWN_DECKS = 5
_FEWEST_OF_A_THEME = 8


@dataclass(frozen=True)
class Reasons:
    cards: tuple[int, ...]
    """The deck's cards that players pair it with, and whose rules say why. Strongest first."""
    share: float | None
    """Of the commander's decks that could play it, if enough are known and some do."""
    decks: int
    """How many decks are behind that share."""
    from_edhrec: bool
    shared_type: str | None
    """A type or keyword that the commander names and the card has or names too, or the reverse."""


def find_reasons(
    known: ModelData, query: Query, prior: CommanderPrior, cards: Ints, limit: int
) -> list[Reasons]:
    weights = known.facts.pairs.block(query.cards, cards).T
    # A staple is called for a little by every card, and that is no reason.
    strengths = weights - _LEAST_PAIR_WEIGHT - prior.share[cards, None]
    strengths *= _work_together(known, cards, query.cards)
    return [
        Reasons(
            tuple(query.cards[best(strength, limit)].tolist()),
            *_commander_share(known, prior, card),
            _theme(known, query, card),
        )
        for card, strength in zip(cards, strengths, strict=True)
    ]


def _work_together(known: ModelData, cards: Ints, held: Ints) -> Flags:
    """`cards` by `held`: whether one feeds or names the other, or they share a mechanic."""
    facts, a, b = known.facts, cards[:, None], held
    feeds = (facts.causes[a] & facts.uses[b]) | (facts.uses[a] & facts.causes[b]) != 0
    has, names = facts.has_words, facts.names_words
    named = _products(has, names, cards, held) + _products(names, has, cards, held)
    named += _products(names, names, cards, held)
    is_alike = _products(facts.phrases, facts.phrases, cards, held) >= _LEAST_SHARED_PHRASES
    # Two mana rocks or two removal spells meet because of their price and colours, as lands do.
    roles = facts.groups[:, len(TYPES) : len(TYPES) + len(ROLES)]
    is_land, same_role = facts.groups[:, TYPES.index("Land")], (roles[a] & roles[b]).any(axis=2)
    is_linked = (is_alike | (named >= _LEAST_RARITY**2)) & ~same_role & ~is_land[a] & ~is_land[b]
    return np.asarray(feeds | is_linked)


def _products(mine: SparseRows, theirs: SparseRows, cards: Ints, held: Ints) -> FloatArray:
    columns = np.unique(theirs.entries(held)[1])
    return mine.block(cards, columns) @ theirs.block(held, columns).T


def _commander_share(
    known: ModelData, prior: CommanderPrior, card: int
) -> tuple[float | None, int, bool]:
    if prior.is_listed[card]:
        return float(prior.edhrec_rate[card]), round(prior.edhrec_decks[card]), True
    rows, ids = prior.own_rows, np.array([card])
    plays = known.decks.rates.block(rows, ids)[:, 0] > 0
    decks = int((known.decks.eligible(rows, known.facts, ids)[:, 0] | plays).sum())
    if decks < _FEWEST_OWN_DECKS or not plays.any():
        return None, 0, False
    return float(plays.sum() / decks), decks, False


def _theme(known: ModelData, query: Query, card: int) -> str | None:
    facts, ids = known.facts, np.array([card])
    has, names = facts.has_words, facts.names_words
    leader_has, leader_names, its_has, its_names = (
        (words.sum(of) >= _LEAST_RARITY) for of in (query.commanders, ids) for words in (has, names)
    )
    held = np.bincount(has.entries(query.cards)[1], minlength=has.width)
    # A commander that makes one Insect does not make a theme of them. Its deck must bear it out.
    is_theme = leader_names & (its_has | its_names) | leader_has & its_names
    is_theme &= held >= min(_FEWEST_OF_A_THEME, len(query.cards) // _FEWEST_OF_A_THEME)
    return next(iter(facts.words[best(is_theme * (held + 1.0), 1)].tolist()), None)
