"""Ranks substitutes: a card's main job says which cards qualify, and the model orders them."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from decklore.cards.card import Card
from decklore.cards.jobs import Jobs, job_definitions
from decklore.cards.tags import FEWEST_TAGS
from decklore.corpus.questions.substitutes import SubstituteFilter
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
_OFFERS = "select position, card_id, bonus from internal.substitute_answers where format = ?"
_LIKENESS = """
    select card_id, power, entries from internal.likeness where card_id in (select unnest($ids))
"""
_JOBS: WeakKeyDictionary[Database, Jobs] = WeakKeyDictionary()
"""The jobs of each open database's cards, which take ten times as long to load as to use."""


class RankedSubstitutes(NamedTuple):
    """The best substitutes of some cards, in arrays by format, card and rank."""

    jobs: list[str | None]
    """The main job of each card."""
    card_ids: NDArray[np.intp]
    scores: NDArray[np.float64]
    """This is NaN past the end of a card's list."""


class SubstituteRanker:
    """Ranks substitutes in each of some formats, among the cards that `wanted` allows."""

    def __init__(
        self, database: Database, formats: Sequence[str], wanted: SubstituteFilter
    ) -> None:
        self._database, self._jobs = database, _load_jobs(database)
        self._offered, self._bonuses = _offers(database, formats, wanted)

    def rank(self, asked: Sequence[Card], limit: int) -> RankedSubstitutes:
        jobs, offered, bonuses = self._jobs, self._offered, self._bonuses
        shape = len(bonuses), len(asked), min(limit, len(offered))
        found = RankedSubstitutes(
            [None] * len(asked), np.zeros(shape, np.intp), np.full(shape, np.nan)
        )
        rows = {card.card_id: row for row, card in enumerate(asked)}
        each_format = np.arange(len(bonuses))[:, None]
        for card_id, power, entries in _likeness_rows(self._database, asked):
            row = rows[card_id]
            job = found.jobs[row] = jobs.main_job(card_id)
            positions, likeness = unpack_entries(entries)
            fits = jobs.can_replace(card_id, offered[positions])
            positions = positions[fits]
            sums = likeness[fits] + bonuses[:, positions]
            best = np.argsort(-sums, kind="stable")[:, :limit]
            scores = final_scores(sums[each_format, best], power)
            scores[scores < _least_score(asked[row], job)] = np.nan
            found.card_ids[:, row, : best.shape[1]] = offered[positions[best]]
            found.scores[:, row, : best.shape[1]] = scores
        return found


def _least_score(card: Card, job: str | None) -> float:
    if job is None:
        return SAME_JOB
    return LEAST_LAND_SCORE if card.is_land else LEAST_SPELL_SCORE


def _load_jobs(database: Database) -> Jobs:
    if database not in _JOBS:
        asked = {"marks": sorted(job_definitions().marks), "fewest_tags": FEWEST_TAGS}
        rows = database.connection.execute(query("job_marks"), asked).fetchnumpy()
        holders = dict(zip(rows["mark"], rows["card_ids"], strict=True))
        _JOBS[database] = Jobs(len(database.catalog.cards), holders)
    return _JOBS[database]


def _likeness_rows(
    database: Database, cards: Collection[Card]
) -> Iterator[tuple[int, float, bytes]]:
    """Yield the rows of `internal.likeness` a few at a time, since all of them are large."""
    result = database.connection.execute(_LIKENESS, {"ids": [card.card_id for card in cards]})
    while rows := result.fetchmany(_ROWS_AT_ONCE):
        yield from rows


def _offers(
    database: Database, formats: Sequence[str], wanted: SubstituteFilter
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the card at each position of `internal.likeness`, and its bonus in each format.

    The bonus is minus infinity where the format does not offer the card or `wanted` refuses it.
    """
    cards = database.catalog.cards
    card_ids, bonuses = np.zeros(len(cards), np.intp), np.full((len(formats), len(cards)), -np.inf)
    for row, format in enumerate(formats):
        offers = database.connection.execute(_OFFERS, [format]).fetchnumpy()
        card_ids[offers["position"]] = offers["card_id"]
        bonuses[row, offers["position"]] = offers["bonus"]
    if wanted.identity is not None or wanted.budget is not None:
        bonuses[:, ~np.array([wanted.allows(card) for card in cards])[card_ids]] = -np.inf
    return card_ids, bonuses
