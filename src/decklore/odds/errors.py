"""Defines the errors for an invalid or oversized question, and the checks that raise them."""

from collections.abc import Iterable
from difflib import get_close_matches

_CONTEXT = 60


class OddsError(ValueError):
    """A query is mistyped, or a deck or game is impossible. The message says what to change."""


class ImpossibleError(OddsError):
    """The group sizes contradict each other or the deck size. `fewest_copies` skips such decks."""


class OverBudgetError(Exception):
    """The exact engine has reached its limit on the number of states that it may visit."""


class StateBudget:
    """Counts the exact engine's work, and raises `OverBudgetError` once it passes a limit."""

    def __init__(self, states: int) -> None:
        self._states = states

    def spend(self, states: int) -> None:
        self._states -= states
        if self._states < 0:
            raise OverBudgetError


def error_at(text: str, start: int, end: int, message: str) -> OddsError:
    """Return an error that quotes `text`, with carets under `text[start:end]`."""
    end = min(end, start + _CONTEXT)
    first = max(0, start - _CONTEXT)
    line = "".join(c if c.isprintable() else " " for c in text[first : end + _CONTEXT])
    return OddsError(f"{message}\n  {line}\n  {' ' * (start - first)}{'^' * max(1, end - start)}")


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the choice most like `word`, or "" if none is close."""
    spellings = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), spellings, n=1)
    return f"Did you mean {spellings[close[0]]!r}?" if close else ""


def check_range(what: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        raise OddsError(f"{what} must be a whole number from {low:,} to {high:,}, not {value!r}.")
