"""A span of dates, as people type it."""

from dataclasses import dataclass
from datetime import date

from decklore.dates import span
from decklore.errors import InputError

Day = date | str | None
"""A date, or a year, month or day as text: `2024`, `2024-06` or `2024-06-15`."""


@dataclass(frozen=True)
class Window:
    """Both ends are inside it. An undated deck is only in the window without ends."""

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
