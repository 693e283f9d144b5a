"""The range of dates that a question is limited to."""

from dataclasses import dataclass
from datetime import date

from decklore.dates import span
from decklore.errors import InputError

Day = date | str | None
"""A date, or a year, month or day as text: `2024`, `2024-06` or `2024-06-15`."""


@dataclass(frozen=True)
class Window:
    """A range that includes both ends. Undated decks are in it only if it has neither end."""

    since: date | None = None
    until: date | None = None

    @classmethod
    def of(cls, since: Day, until: Day) -> "Window":
        first = None if since is None else span(str(since))[0]
        last = None if until is None else span(str(until))[1]
        if first and last and first > last:
            raise InputError(f"since ({first}) is after until ({last}). Swap them.")
        return cls(first, last)

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def __str__(self) -> str:
        ends = (("from", self.since), ("up to", self.until))
        return " ".join(f"{word} {day}" for word, day in ends if day)
