"""A span of dates, as people type it."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date

from decklore.errors import InputError

Day = date | str | None
"""A date, or a year, month or day as text: `2024`, `2024-06` or `2024-06-15`."""

IN_WINDOW = "($since is null or updated >= $since) and ($until is null or updated <= $until)"
"""A condition on `decks`. An undated deck is in no window but the one without ends."""

_DAY = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")


@dataclass(frozen=True)
class Window:
    """Both ends are inside it."""

    since: date | None = None
    until: date | None = None

    @classmethod
    def of(cls, since: Day, until: Day) -> "Window":
        first = None if since is None else _span(since)[0]
        last = None if until is None else _span(until)[1]
        if first and last and first > last:
            raise InputError(f"since ({first}) is after until ({last}). Swap them.")
        return cls(first, last)

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def __str__(self) -> str:
        ends = (("from", self.since), ("up to", self.until))
        return " ".join(f"{word} {day}" for word, day in ends if day)


def _span(day: date | str) -> tuple[date, date]:
    if isinstance(day, date):
        plain = date(day.year, day.month, day.day)
        return plain, plain
    try:
        if parts := _DAY.fullmatch(str(day).strip()):
            year, month = int(parts[1]), int(parts[2] or 12)
            first = date(year, int(parts[2] or 1), int(parts[3] or 1))
            return first, date(year, month, int(parts[3] or monthrange(year, month)[1]))
    except ValueError:
        pass
    raise InputError(f"{day!r} is not a date. Write it as 2024, 2024-06 or 2024-06-15.")
