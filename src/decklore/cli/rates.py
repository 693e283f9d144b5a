"""The columns and notes with which commands show how often a commander plays a card."""

from collections.abc import Mapping, Sequence

from decklore.cli.output import print_table
from decklore.words import percent

AT_LEAST_NOTE = "At least: the lower end of inclusion's 95% interval, which allows for few decks."
ESTIMATE_NOTE = "Estimate: EDHREC's rate, corrected for a card's age and colours."
EVIDENCE_NAMES = {"decks": "stored decks", "edhrec": "EDHREC"}

_LEAST_CORRECTION = 0.01


def estimate_cell(inclusion: float, estimate: float | None) -> str | None:
    """Format an estimate, or return None if it is within a percentage point of inclusion."""
    if estimate is None or estimate - inclusion < _LEAST_CORRECTION:
        return None
    return percent(estimate)


def print_columns(columns: Mapping[str, Sequence[object]], title: str) -> None:
    """Print a table that is given as each column's cells under its heading."""
    print_table(list(columns), list(zip(*columns.values(), strict=True)), title)
