"""Finds a card's substitutes: its main job says which cards qualify, and the model orders them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from decklore.cards.card import Card
from decklore.cards.jobs import Jobs, job_definitions
from decklore.cards.tags import FEWEST_TAGS
from decklore.colours import MASKS
from decklore.decks.price import Currency, card_price
from decklore.measures import SAME_JOB
from decklore.measures.similarity.likeness import (
    LEAST_LAND_SCORE,
    LEAST_SPELL_SCORE,
    final_scores,
    unpack_entries,
)
from decklore.resources import query
from decklore.store.published.database import Database

_ROWS_AT_ONCE = 500
_LIKENESS = """
    select card_id, power, entries from internal.likeness where card_id in (select unnest($ids))
"""


class Substitute(Struct):
    """A card that does the same job as this one."""

    card: str
    score: float
    quality: float | None
    decks: int
    edhrec_decks: int
    identity: str
    price: float | None


class SubstituteFilter(NamedTuple):
    """The colours and price to which a list of substitutes is limited."""

    identity: str | None = None
    """If given, only cards that a deck of these colours may play are listed."""
    budget: float | None = None
    currency: Currency = "usd"

    def allows(self, card: Card) -> bool:
        price = card_price(card, self.currency)
        fits = self.identity is None or not MASKS[card.identity] & ~MASKS[self.identity]
        return fits and (self.budget is None or (price is not None and price <= self.budget))


class Substitutes(NamedTuple):
    job: str | None
    """The card's main job, which all of `cards` do, or None if none is known."""
    cards: list[Substitute]


def find_substitutes(
    database: Database, format: str, asked: Collection[Card], limit: int, wanted: SubstituteFilter
) -> dict[Card, Substitutes]:
    """Return the best substitutes of each card, among those that `wanted` allows."""
    cards, jobs = database.catalog.cards, _load_jobs(database)
    offers = _Offers(database, format, wanted)
    found = {card: Substitutes(None, []) for card in asked}
    for card_id, power, entries in _likeness_rows(database, asked):
        card, job = cards[card_id], jobs.main_job(card_id)
        positions, likeness = unpack_entries(entries)
        others, sums = offers.card_ids[positions], likeness + offers.bonus[positions]
        scores = final_scores(sums, power)
        qualifies = offers.is_wanted[positions] & (scores >= _least_score(card, job))
        places = np.flatnonzero(qualifies & jobs.can_replace(card_id, others))
        best = places[np.argsort(-sums[places], kind="stable")[:limit]]
        listed = list(map(offers.substitute, others[best].tolist(), scores[best].tolist()))
        found[card] = Substitutes(job, listed)
    return found


def _least_score(card: Card, job: str | None) -> float:
    if job is None:
        return SAME_JOB
    return LEAST_LAND_SCORE if card.is_land else LEAST_SPELL_SCORE


def _load_jobs(database: Database) -> Jobs:
    asked = {"marks": sorted(job_definitions().marks), "fewest_tags": FEWEST_TAGS}
    return Jobs(len(database.catalog.cards), dict(database.rows(query("job_marks"), asked)))


def _likeness_rows(
    database: Database, cards: Collection[Card]
) -> Iterator[tuple[int, float, bytes]]:
    """Yield the rows of `internal.likeness` a few at a time, since all of them are large."""
    result = database.connection.execute(_LIKENESS, {"ids": [card.card_id for card in cards]})
    while rows := result.fetchmany(_ROWS_AT_ONCE):
        yield from rows


class _Offers:
    """The cards that a format offers, in arrays by their position in `internal.likeness`."""

    def __init__(self, database: Database, format: str, wanted: SubstituteFilter) -> None:
        self._cards, self._currency = database.catalog.cards, wanted.currency
        rows = database.rows(query("card_substitutes"), {"format": format})
        self._shown = {row[0]: row[3:] for row in rows}
        size = len(self._cards)
        self.card_ids, self.bonus = np.zeros(size, np.intp), np.zeros(size)
        self.is_wanted = np.zeros(size, np.bool_)
        for card_id, position, bonus, *_ in rows:
            self.card_ids[position], self.bonus[position] = card_id, bonus
            self.is_wanted[position] = wanted.allows(self._cards[card_id])

    def substitute(self, card_id: int, score: float) -> Substitute:
        card, (quality, decks, edhrec_decks) = self._cards[card_id], self._shown[card_id]
        price = card_price(card, self._currency)
        return Substitute(card.name, score, quality, decks, edhrec_decks, card.identity, price)
