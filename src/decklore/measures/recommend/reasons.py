"""Why a card suits a deck, in facts that a player can check."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from decklore.measures.recommend.arrays import (
    Flags,
    FloatArray,
    Ints,
    best,
    column_counts,
    dense_block,
    row_sum,
)
from decklore.measures.recommend.model_data import ROLES, TYPES, DeckQuery, ModelData
from decklore.measures.recommend.prior import CommanderPrior


@dataclass(frozen=True)
class ReasonSettings:
    """How much evidence each kind of reason needs before it is given."""

    least_pair_weight: float = 0.025
    """A held card is a reason if its pair weight is this far above the card's usual share."""
    least_phrase_similarity: float = 0.1
    """Two cards share a mechanic if the cosine of their phrases is at least this."""
    least_rarity: float = 0.6
    """A shared type or keyword must be this rare, which is on a sixteenth of all cards at most."""
    fewest_own_decks: int = 5
    """A share of the commander's stored decks is given only if this many could play the card."""
    cards_of_shared_type: int = 8
    """A shared type needs this many cards in the deck, or one in this many of a short list."""


SETTINGS = ReasonSettings()


@dataclass(frozen=True)
class Reasons:
    """The evidence that one card suits a deck."""

    cards: tuple[int, ...]
    """The deck's cards that players pair it with and whose rules explain why, strongest first."""
    share: float | None
    """The share of the commander's eligible decks that play it, or None if too few are known."""
    decks: int
    """How many decks are behind that share."""
    from_edhrec: bool
    """Whether that share is EDHREC's, instead of being counted in stored decks."""
    shared_type: str | None
    """A type or keyword that ties the card to the commander, and that the deck has plenty of."""


def find_reasons(
    data: ModelData, query: DeckQuery, prior: CommanderPrior, cards: Ints, limit: int
) -> list[Reasons]:
    """Return the reasons for each of `cards`, naming up to `limit` of the deck's own cards."""
    weights = dense_block(data.facts.pairs, query.cards, cards).T
    # Every card has a small weight towards a staple, and that is no reason.
    strengths = weights - SETTINGS.least_pair_weight - prior.share[cards, None]
    strengths *= _work_together(data, cards, query.cards)
    shares, types = _commander_shares(data, prior, cards), _shared_types(data, query, cards)
    return [
        Reasons(tuple(query.cards[best(strength, limit)].tolist()), *share, shared_type)
        for strength, share, shared_type in zip(strengths, shares, types, strict=True)
    ]


def _work_together(data: ModelData, cards: Ints, held: Ints) -> Flags:
    """Return, by card and held card, whether one feeds or names the other or shares a mechanic."""
    facts, a, b = data.facts, cards[:, None], held
    feeds = (facts.causes[a] & facts.uses[b]) | (facts.uses[a] & facts.causes[b]) != 0
    has, names = facts.has_words, facts.names_words
    named = _products(has, names, cards, held) + _products(names, has, cards, held)
    named += _products(names, names, cards, held)
    is_alike = (
        _products(facts.phrases, facts.phrases, cards, held) >= SETTINGS.least_phrase_similarity
    )
    # Two mana rocks or two removal spells meet because of their price and colours, as lands do.
    roles = facts.groups[:, len(TYPES) : len(TYPES) + len(ROLES)]
    is_land, same_role = facts.groups[:, TYPES.index("Land")], (roles[a] & roles[b]).any(axis=2)
    is_linked = (
        (is_alike | (named >= SETTINGS.least_rarity**2)) & ~same_role & ~is_land[a] & ~is_land[b]
    )
    return np.asarray(feeds | is_linked)


def _products(mine: csr_array, theirs: csr_array, cards: Ints, held: Ints) -> FloatArray:
    """Return the dot products of the rows `cards` of `mine` with the rows `held` of `theirs`."""
    return np.asarray((mine[cards] @ theirs[held].T).toarray())


def _commander_shares(
    data: ModelData, prior: CommanderPrior, cards: Ints
) -> Iterator[tuple[float | None, int, bool]]:
    """Yield the `share`, `decks` and `from_edhrec` of each card's `Reasons`."""
    plays = dense_block(data.decks.rates, prior.own_rows, cards) > 0
    eligible = (data.decks.eligible(prior.own_rows, data.facts, cards) | plays).sum(axis=0)
    for card, played, decks in zip(cards, plays.sum(axis=0), eligible.tolist(), strict=True):
        if prior.is_listed[card]:
            yield float(prior.edhrec_rate[card]), round(prior.edhrec_decks[card]), True
        elif decks < SETTINGS.fewest_own_decks or not played:
            yield None, 0, False
        else:
            yield float(played / decks), decks, False


def _shared_types(data: ModelData, query: DeckQuery, cards: Ints) -> list[str | None]:
    """Return, for each card, the deck's commonest type or keyword that ties it to the commander."""
    has, names = data.facts.has_words, data.facts.names_words
    commander_has = row_sum(has, query.commanders) >= SETTINGS.least_rarity
    commander_names = row_sum(names, query.commanders) >= SETTINGS.least_rarity
    card_has = has[cards].toarray() >= SETTINGS.least_rarity
    card_names = names[cards].toarray() >= SETTINGS.least_rarity
    is_shared = commander_names & (card_has | card_names) | commander_has & card_names
    # A commander that makes one Insect does not lead an Insect deck, so the deck must hold some.
    held, enough = column_counts(has, query.cards), SETTINGS.cards_of_shared_type
    is_shared &= held >= min(enough, len(query.cards) // enough)
    return [
        str(data.facts.words[shared][held[shared].argmax()]) if shared.any() else None
        for shared in is_shared
    ]
