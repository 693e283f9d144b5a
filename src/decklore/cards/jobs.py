"""Says which jobs cards do, from their tags, types and rules text. `jobs.toml` defines the jobs."""

import re
from collections.abc import Collection, Mapping
from functools import cache
from importlib.resources import files
from itertools import chain

import msgspec
import numpy as np
from numpy.typing import NDArray

_NO_JOB = -1

_Flags = NDArray[np.bool_]


class JobDefinitions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    needs: list[str]
    jobs: dict[str, list[str]]
    """The ways to do each job. A card's main job is the first one here that it does."""

    @property
    def marks(self) -> set[str]:
        """Return every tag, type and function that is named."""
        ways = chain(self.needs, *self.jobs.values())
        return {mark.strip(" !") for way in ways for mark in re.split("[&|]", way)}


@cache
def job_definitions() -> JobDefinitions:
    content = (files("decklore.cards") / "jobs.toml").read_bytes()
    return msgspec.toml.decode(content, type=JobDefinitions)


class Jobs:
    """Which cards do each job of `jobs.toml`, for filtering substitutes. Jobs are not roles."""

    def __init__(self, card_count: int, holders: Mapping[str, Collection[int]]) -> None:
        """`holders` maps each mark (a tag, type or function) to the ids of the cards with it."""
        defined = job_definitions()
        self._marks = {mark: np.zeros(card_count, np.bool_) for mark in defined.marks}
        for mark in self._marks.keys() & holders.keys():
            self._marks[mark][np.asarray(holders[mark], np.intp)] = True
        self._names = list(defined.jobs)
        self._done_by = np.array(
            [np.any([*map(self._follows, ways)], axis=0) for ways in defined.jobs.values()]
        )
        self._main = np.where(self._done_by.any(axis=0), self._done_by.argmax(axis=0), _NO_JOB)
        # Each need is one bit of a card's number.
        bits = 1 << np.arange(len(defined.needs))
        self._needs = bits @ np.array([*map(self._follows, defined.needs)])

    def main_job(self, card_id: int) -> str | None:
        return None if self._main[card_id] == _NO_JOB else self._names[self._main[card_id]]

    def can_replace(self, card_id: int, others: NDArray[np.intp]) -> _Flags:
        """Mark those of `others` that do a card's main job, if it has one.

        A card that works only in a certain kind of deck is marked only if this card does too.
        """
        fits: _Flags = (self._needs[others] & ~self._needs[card_id]) == 0
        if self._main[card_id] != _NO_JOB:
            fits &= self._done_by[self._main[card_id], others]
        return fits

    def _follows(self, way: str) -> _Flags:
        met = [self._meets(condition.strip()) for condition in way.split("&")]
        return np.asarray(np.all(met, axis=0))

    def _meets(self, condition: str) -> _Flags:
        marks = condition.removeprefix("!").split("|")
        has_one: _Flags = np.any([self._marks[mark.strip()] for mark in marks], axis=0)
        return ~has_one if condition.startswith("!") else has_one
