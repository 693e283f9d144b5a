"""Parses dates in the spellings that people and programs use."""

from datetime import date, datetime
from functools import lru_cache

from decklore.errors import InputError


@lru_cache(maxsize=10_000)
def span(text: str) -> tuple[date, date]:
    """Return the first and last day of a year, month or day: `2024`, `June 2024`, `2024-06-15`."""
    from dateutil.parser import parse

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
