"""Dates and places that cannot be true. They are stored as they came, and count as unknown."""

from datetime import date

from decklore.decks.record import PRECON_SOURCE, RawDeck, possible_days


def impossible_values(deck: RawDeck, stored_on: date) -> list[str]:
    """A sentence for each of the deck's values that the build will take for unknown."""
    found = [
        date_problem(deck.updated, stored_on, deck.source),
        place_problem(deck.standing, deck.event_size),
    ]
    return [problem for problem in found if problem]


def date_problem(day: date | None, stored_on: date, source: str) -> str | None:
    """The future is judged from the day of storing, so that no build depends on the clock."""
    first, last = possible_days(stored_on)
    if day and day < first:
        return f"The date {day} is before Commander was played."
    # A precon's list is published before its release.
    if day and day > last and source != PRECON_SOURCE:
        return f"The date {day} was in the future when the deck was stored."
    return None


def place_problem(standing: int | None, event_size: int | None) -> str | None:
    if standing and event_size and standing > event_size:
        return f"There is no place {standing} among {event_size} players."
    return None
