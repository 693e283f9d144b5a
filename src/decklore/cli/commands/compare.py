"""Defines the command `decklore compare`."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import to_builtins

from decklore.cli.conditions import (
    Commanders,
    Since,
    SourceOption,
    ThemeOption,
    Until,
    With,
    Without,
)
from decklore.cli.options import DEFAULT_DATA, Data, FormatOption, Json
from decklore.cli.output import marked, points, print_json, print_table, say
from decklore.corpus.arguments import check_limit
from decklore.corpus.corpus import Corpus
from decklore.corpus.questions.compare import CardChange, Change, Comparison
from decklore.words import counted, percent

_ROWS_SHOWN = 10
_FILLED_ROWS = 5
"""A list with fewer sure changes than this is filled up with the largest unsure ones."""
_NOTES = """
Before and After are shares of the entries. New: most entries before are older than it.
Within: the part of a card's change that comes from the same commanders playing it more or less.
Mix: the rest, which comes from which commanders were played.
A change is sure if its interval leaves out 0. All intervals hold at once, at 95%."""


def compare(
    identity: str | None = None,
    *,
    split: str,
    commander: Commanders = (),
    with_cards: With = (),
    without: Without = (),
    source: SourceOption = (),
    theme: ThemeOption = None,
    where: str | None = None,
    format: FormatOption = None,
    since: Since = None,
    until: Until = None,
    limit: int | None = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """Show how the shares of commanders, cards and themes changed at a date, such as a ban.

    The exit status is 1 if one side of the date has no entries.

    Example: `decklore compare --format duel --split 2025-07-28 --since 2025-06 --until 2025-08`

    Parameters
    ----------
    identity
        Letters of WUBRG (UB), a name (Dimir), or C for colourless. Default: all colours.
    split
        The first day that counts as after. A month or year stands for its first day.
    where
        An SQL condition on the table decks, such as "standing <= 8".
    limit
        The most rows in each list. Default: 10, or all with --json.
    """
    shown = _ROWS_SHOWN if limit is None else check_limit(limit)
    with Corpus(data) as corpus:
        found = corpus.comparison(
            split,
            limit if json else None,
            format=format,
            identity=identity,
            commanders=commander,
            cards=with_cards,
            without=without,
            source=source,
            since=since,
            until=until,
            theme=theme,
            where=where,
        )
    print_json(to_builtins(found)) if json else _show_samples(found)
    if not (found.before.entries and found.after.entries):
        side = "from then on" if found.before.entries else "before it"
        print(
            f"There is nothing to compare at {found.split}: no dated entry {side} meets the "
            "conditions. Try another date or --format, or loosen any filter.",
            file=sys.stderr,
        )
        return 1
    if not json:
        _show_changes("Commander", found.commanders, shown)
        _show_changes("Card", found.cards, shown)
        _show_changes("Theme", found.themes, shown)
        say(_NOTES)
    return 0


def _show_samples(found: Comparison) -> None:
    say(f"{found.title}: either side of {found.split}", "bold")
    say(f"Before: {found.before}.\nAfter: {found.after}.")
    if found.undated:
        say(f"This leaves out {counted(found.undated, 'undated entry', 'undated entries')}.")
    if found.caution:
        say(f"Caution: {found.caution}")


def _show_changes(kind: str, changes: Sequence[Change], limit: int) -> None:
    figures = ("Change", "Mix", "Within") if kind == "Card" else ("Change",)
    for direction, sign in (("Rising", 1), ("Falling", -1)):
        moved = [change for change in changes if sign * _judged(change).size > 0]
        sure = [change for change in moved if _judged(change).is_sure]
        unsure = [change for change in moved if not _judged(change).is_sure]
        if shown := [*sure, *unsure[: max(_FILLED_ROWS - len(sure), 0)]][:limit]:
            print_table(
                (kind, "Before", "After", *figures, "Its interval", "Sure"),
                map(_cells, shown),
                f"{direction} {kind.lower()}s: {len(sure):,} sure, of {len(changes):,} compared",
            )


class _Judged(NamedTuple):
    """The figure that a row is ranked by, with its interval."""

    size: float
    low: float
    high: float

    @property
    def is_sure(self) -> bool:
        return self.low > 0 or self.high < 0


def _judged(change: Change) -> _Judged:
    if isinstance(change, CardChange):
        return _Judged(change.within_commanders, change.within_low or 0, change.within_high or 0)
    return _Judged(change.change, change.low, change.high)


def _cells(change: Change) -> list[str]:
    judged = _judged(change)
    parts = [change.change, change.commander_mix] if isinstance(change, CardChange) else []
    return [
        marked(change.name, change.is_banned) + (" (new)" if change.is_new else ""),
        percent(change.before),
        percent(change.after),
        *map(points, [*parts, judged.size]),
        f"{points(judged.low)} to {points(judged.high)}",
        "yes" if judged.is_sure else "no",
    ]
