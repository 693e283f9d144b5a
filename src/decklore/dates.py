"""Parses dates in the spellings that people and programs use."""

from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from dateutil.parser import parse

from decklore.errors import InputError

_LONGEST_DATE = 60
# Each reading is (day first, year first, defaults for missing parts). A date is unambiguous and
# complete only if all of them give the same day.
_READINGS = (
    (False, False, datetime(2000, 1, 1)),
    (True, False, datetime(2004, 3, 2)),
    (False, True, datetime(2000, 1, 1)),
)


@lru_cache(maxsize=10_000)
def span(text: str) -> tuple[date, date]:
    """Return the first and last day of a year, month or day: `2024`, `June 2024`, `2024-06-15`."""
    error = InputError(f"{text[:40]!r} is not a date. Write it as 2024, 2024-06 or 2024-06-15.")
    try:
        # What the text leaves out is taken from the default.
        first, last = (
            parse(text, default=end, ignoretz=True).date() for end in (datetime.min, datetime.max)
        )
    except (ValueError, ArithmeticError) as cause:
        raise error from cause
    # 01/02/2024 is another day in each half of the world, and 2024-13 a day without a month.
    is_ordered = text.lstrip().startswith(str(first.year)) or f"{first:%b}".lower() in text.lower()
    if not is_ordered or first.year != last.year or (first != last and first.day == last.day):
        raise error
    return first, last


@lru_cache(maxsize=1 << 14)
def parse_day(text: str | None) -> date | None:
    """Parse a date or timestamp in any spelling that can mean only one day.

    Return None for blank text, and raise `ValueError` if it is ambiguous or not a date.
    """
    if not text or text.isspace():
        return None
    days = set()
    with suppress(ValueError, ArithmeticError):
        starts_with_year = text.lstrip()[:4].isdigit()
        days = {
            parse(
                text[:_LONGEST_DATE],
                default=default,
                dayfirst=day_first and not starts_with_year,
                yearfirst=year_first,
                ignoretz=True,
            ).date()
            for day_first, year_first, default in _READINGS
        }
    if len(days) != 1:
        fault = "could mean several days" if days else "is no day"
        raise ValueError(f"the date {text[:40]!r} {fault}: write it as YYYY-MM-DD")
    return days.pop()
