"""Why a card suits a deck, in facts that a player can check."""

from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.arrays import FloatArray, Ids, best
from decklore.measures.recommend.facts import CardLists, Knowledge, Query
from decklore.measures.recommend.prior import CommanderPrior

_FEWEST_TOGETHER = 3
_LEAST_CORRELATION = 0.15
_FEWEST_OWN_DECKS = 5
_FEWEST_OF_A_THEME = 8
_MOST_LISTS = 3_000


@dataclass(frozen=True)
class Reasons:
    cards: tuple[int, ...]
    """The deck's cards that it is played beside far more often than chance, the strongest first."""
    share: float | None
    """Of the commander's decks that could play it, if enough are known and some do."""
    decks: int
    """How many decks are behind that share."""
    from_edhrec: bool
    theme: str | None
    """A type or keyword that the commander names and the card has or names too, or the reverse."""


def find_reasons(
    known: Knowledge, query: Query, prior: CommanderPrior, cards: Ids, limit: int
) -> list[Reasons]:
    strengths = np.maximum(
        _correlations(known, known.decks, query.usable_decks, query, cards),
        _correlations(known, known.profiles, prior.other_profiles, query, cards),
    )
    # Lands go with the cards of their price and colours, which tells a player nothing.
    is_land = known.facts.groups[:, 0]
    strengths *= ~is_land[query.cards] & ~is_land[cards, None] & (query.cards != cards[:, None])
    return [
        Reasons(
            tuple(query.cards[best(strength - _LEAST_CORRELATION, limit)].tolist()),
            *_commander_share(known, prior, card),
            _theme(known, query, card),
        )
        for card, strength in zip(cards, strengths, strict=True)
    ]


def _correlations(
    known: Knowledge, lists: CardLists, usable: np.ndarray, query: Query, cards: Ids
) -> FloatArray:
    """`cards` by the deck's cards, over the lists that could play both."""
    rows = np.flatnonzero(
        usable & (lists.identity & query.colours != 0) | usable & (query.colours == 0)
    )
    rows = rows[:: len(rows) // _MOST_LISTS + 1]
    weights = np.sqrt(lists.decks[rows].clip(max=1))[:, None]
    (a, may_a), (b, may_b) = (
        (
            lists.rates.transposed.block(ids, rows).T,
            lists.eligible(rows, known.facts, ids) * weights,
        )
        for ids in (cards, query.cards)
    )
    a, b = a * may_a, b * may_b
    count, sum_a, sum_b = may_a.T @ may_b + 1e-6, a.T @ may_b, may_a.T @ b
    covariance = a.T @ b - sum_a * sum_b / count
    spread_a = (a * a).T @ (may_b > 0) - sum_a**2 / count
    spread_b = (may_a > 0).T @ (b * b) - sum_b**2 / count
    together = (a > 0).T.astype(np.float32) @ (b > 0)
    correlations = covariance / np.sqrt((spread_a.clip(0) + 1) * (spread_b.clip(0) + 1))
    return np.asarray(correlations * (together >= _FEWEST_TOGETHER))


def _commander_share(
    known: Knowledge, prior: CommanderPrior, card: int
) -> tuple[float | None, int, bool]:
    if prior.is_listed[card]:
        return float(prior.edhrec_rate[card]), round(prior.edhrec_decks[card]), True
    rows, ids = prior.own_rows, np.array([card])
    plays = known.decks.rates.transposed.block(ids, rows)[0] > 0
    decks = int((known.decks.eligible(rows, known.facts, ids)[:, 0] | plays).sum())
    if decks < _FEWEST_OWN_DECKS or not plays.any():
        return None, 0, False
    return float(plays.sum() / decks), decks, False


def _theme(known: Knowledge, query: Query, card: int) -> str | None:
    facts, ids = known.facts, np.array([card])
    has, names = facts.has_words, facts.names_words
    shared = names.sum(query.commanders) * (has.sum(ids) + names.sum(ids))
    is_common = np.bincount(has.entries(query.cards)[1], minlength=has.width) >= _FEWEST_OF_A_THEME
    shared += has.sum(query.commanders) * names.sum(ids) * is_common
    return next(iter(facts.words[best(shared, 1)].tolist()), None)
