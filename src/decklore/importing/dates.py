"""Dates as files spell them."""

from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

from dateutil import parser

_LONGEST_DATE = 60
# Day first and year first, each with other values for whatever the text leaves out.
_READINGS = (
    (False, False, datetime(2000, 1, 1)),
    (True, False, datetime(2004, 3, 2)),
    (False, True, datetime(2000, 1, 1)),
)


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
            parser.parse(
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
