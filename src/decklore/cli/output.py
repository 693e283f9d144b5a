"""Printing answers as sentences, tables and JSON.

`console` is imported only where it is needed, so that plain output does not wait for rich.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from decklore.cli.terminal import on_terminal
from decklore.decks.price import Currency, money
from decklore.decks.theme_share import ThemeShare
from decklore.sources import SOURCES
from decklore.words import percent

AT_LEAST_NOTE = "At least: the lower end of inclusion's 95% interval, which allows for few decks."
ESTIMATE_NOTE = "Estimate: EDHREC's rate, corrected for a card's age and colours."
EVIDENCE_NAMES = {"decks": "stored decks", "edhrec": "EDHREC"}

_LEAST_CORRECTION = 0.01


def say(text: str, style: str | None = None) -> None:
    if style and on_terminal():
        from decklore.cli.console import out

        out.print(text, style=style, soft_wrap=True)
    else:
        print(text)


def credit(*sources: str) -> str:
    return " ".join(f"{SOURCES[name].credit} ({SOURCES[name].link})." for name in sources)


def price_cell(price: float | None, currency: Currency) -> str | None:
    return money(price, currency) if price else None


def estimate_cell(inclusion: float, estimate: float | None) -> str | None:
    """Format an estimate, or return None if it is within a percentage point of inclusion."""
    if estimate is None or estimate - inclusion < _LEAST_CORRECTION:
        return None
    return percent(estimate)


def say_themes(themes: Sequence[ThemeShare]) -> None:
    if themes:
        say(f"Themes: {', '.join(f'{each.theme} ({each.share:.0%})' for each in themes)}")


def points(difference: float) -> str:
    return f"{difference:+z.1%}"


def marked(name: str, is_banned: bool) -> str:
    return f"{name} (banned)" if is_banned else name


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Print rows under their headers, with numbers and percentages aligned right."""
    from decklore.cli.console import make_table, out

    rows = list(rows)
    numeric = [
        all(_is_number(row[column]) for row in rows if row[column] is not None)
        for column in range(len(headers))
    ]
    if title:
        out.print(f"\n{title}", style="bold", soft_wrap=True)
    out.print(make_table(headers, rows, numeric))


def print_columns(columns: Mapping[str, Sequence[object]], title: str) -> None:
    """Print a table that is given as each column's cells under its heading."""
    print_table(list(columns), list(zip(*columns.values(), strict=True)), title)


def _is_number(value: object) -> bool:
    return (
        isinstance(value, int | float) or str(value).endswith("%") or str(value)[:1] in ("$", "€")
    )
