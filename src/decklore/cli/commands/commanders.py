"""Defines the command `decklore commanders`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from decklore.cli.conditions import Since, SourceOption, ThemeOption, Until
from decklore.cli.options import DEFAULT_DATA, Data, FormatOption, Json
from decklore.cli.output import (
    AT_LEAST_NOTE,
    ESTIMATE_NOTE,
    EVIDENCE_NAMES,
    credit,
    estimate_cell,
    marked,
    points,
    print_json,
    print_table,
    say,
)
from decklore.corpus.corpus import Corpus
from decklore.corpus.window import Window
from decklore.decks.files.reading import Collection, read_collection
from decklore.decks.price import Currency, money
from decklore.words import FORMAT_NAMES, percent

Row = dict[str, Any]
Columns = dict[str, Callable[[Row], object]]
Wanted = Annotated[tuple[str, ...], Parameter(name="--with", negative="", show_default=False)]

_TITLES = {
    "play": "Most played",
    "growth": "Rising",
    "decline": "Falling",
    "results": "Best results",
    "with": "Likeliest to play your cards",
    "owned": "Nearest to your collection",
}
_NEEDS = {
    "growth": "Growth needs dated decks from two periods; EDHREC's counts have no dates.",
    "decline": "Decline needs dated decks from two periods; EDHREC's counts have no dates.",
    "results": "Results count only from events whose whole field is known.",
}
_THEME_PART: tuple[Columns, str] = (
    {
        "Theme": lambda row: percent(row["theme_share"]),
        "On theme": lambda row: round(row["decks"] * row["theme_share"]),
    },
    "Theme: the theme's part of the commander's themes. On theme: that part of its decks.",
)


def commanders(
    *,
    by: Literal["play", "growth", "decline", "results"] | None = None,
    identity: str | None = None,
    within: str | None = None,
    with_cards: Wanted = (),
    owned: Path | None = None,
    currency: Currency = "usd",
    theme: ThemeOption = None,
    source: SourceOption = (),
    since: Since = None,
    until: Until = None,
    all_dates: Annotated[bool, Parameter(negative="")] = False,
    limit: int = 20,
    format: FormatOption = None,
    json: Json = False,
    data: Data = DEFAULT_DATA,
) -> int:
    """Rank commanders by play, growth or results, or find those that suit your cards.

    The exit status is 1 if no commander meets the conditions.

    Example: `decklore commanders --by results --format duel --since 2025-06`

    Parameters
    ----------
    by
        What to rank by. Default: --owned or --with if given, else play.
    identity
        Only commanders of exactly these colours: UB, Dimir, or C for colourless.
    within
        Only commanders with no colour but these: UB allows mono-blue too.
    with_cards
        Find the commanders that want this card. May be repeated.
    owned
        Your collection. Find the commanders whose average deck it most nearly holds.
    currency
        Of the price of the cards that you lack.
    all_dates
        Count all entries. Without this or dates, play in a tournament format is that of its last
        three months.
    limit
        The most commanders to list.
    """
    with Corpus(data) as corpus:
        chosen = format or corpus.default_format
        rows = corpus.commanders(
            by,
            identity=identity,
            within=within,
            cards=with_cards,
            owned=_read_owned(owned, corpus) if owned else None,
            currency=currency,
            theme=theme,
            source=source,
            since=since,
            until=until,
            all_dates=all_dates,
            limit=limit,
            format=chosen,
        ).to_dicts()
    if json:
        print_json(rows)
    elif rows:
        order = by or ("owned" if owned else "with" if with_cards else "play")
        title = f"{_TITLES[order]} in {FORMAT_NAMES[chosen]} {Window.of(since, until)}"
        following = f", following {theme}" if theme else ""
        _show(rows, title.strip() + following, currency, is_casual=chosen == "commander")
        if order == "play" and chosen != "commander" and not (since or until or all_dates):
            say("For other dates, give --since, --until or --all-dates.")
    if not rows and limit:
        reasons = [f"No commander in {FORMAT_NAMES[chosen]} meets the conditions."]
        reasons += [_NEEDS[by]] if by in _NEEDS else []
        print(*reasons, "Try another --format, or loosen any filter.", file=sys.stderr)
        return 1
    return 0


def _read_owned(path: Path, corpus: Corpus) -> Collection:
    collection = read_collection(path, corpus.catalog)
    for warning in collection.warnings(corpus.catalog):
        print(f"{path}: {warning}", file=sys.stderr)
    return collection


def _parts(rows: list[Row], currency: Currency) -> list[tuple[Columns, str]]:
    """Return the groups of columns that explain the order, each with its note."""
    first = rows[0]
    parts = []
    if "inclusion" in first:
        parts.append(_wanting(rows))
    if "theme_share" in first:
        parts.append(_THEME_PART)
    if "owned" in first:
        parts.append(_owning(currency))
    if "change" in first:
        parts.append(_change(first))
    if "placed" in first:
        parts += _results(rows)
    return parts


def _show(rows: list[Row], title: str, currency: Currency, *, is_casual: bool) -> None:
    first, parts = rows[0], _parts(rows, currency)
    columns: Columns = {
        "Commander": lambda row: marked(row["commander"], row["is_banned"]),
        "Colours": lambda row: row["identity"],
    }
    if "change" not in first and "placed" not in first:
        columns["Decks" if is_casual else "Entries"] = lambda row: row["decks"]
    if not parts and not is_casual:
        columns["Lists"] = lambda row: row["lists"]
    if not parts:
        columns |= _rate("Share", "share", "share_low", "share_high")
    for further, _ in parts:
        columns |= further
    say(title, "bold")
    if first["sample"]:
        say(f"It rests on {first['sample']}.")
    print_table(list(columns), [[cell(row) for cell in columns.values()] for row in rows])
    print()
    for _, note in parts:
        say(note)
    if first["rests_on"] == "edhrec":
        say("The commanders' decks are those that EDHREC counts, not the corpus's own.")
    else:
        say("An entry is one list at one event, however many sources report it.")
    if any("edhrec" in (row["rests_on"], row.get("inclusion_rests_on")) for row in rows):
        say(credit("edhrec"))


def _rate(header: str, rate: str, low: str, high: str) -> Columns:
    def cell(row: Row) -> str | None:
        return None if row[rate] is None else f"{row[low]:.1%} to {row[high]:.1%}"

    return {
        header: lambda row: None if row[rate] is None else percent(row[rate]),
        "95% interval": cell,
    }


def _wanting(rows: list[Row]) -> tuple[Columns, str]:
    def estimate(row: Row) -> str | None:
        return estimate_cell(row["inclusion"], row["estimated_inclusion"])

    columns: Columns = {
        "Inclusion": lambda row: percent(row["inclusion"]),
        "At least": lambda row: percent(row["inclusion_low"]),
        "Synergy": lambda row: points(row["synergy"]),
    }
    notes = [
        "Inclusion is the share of its decks that play a card. Synergy is that less the usual.",
        AT_LEAST_NOTE,
    ]
    if any(map(estimate, rows)):
        columns["Estimate"] = estimate
        notes.append(ESTIMATE_NOTE)
    if any(row["inclusion_rests_on"] != row["rests_on"] for row in rows):
        columns["Inclusion from"] = lambda row: EVIDENCE_NAMES[row["inclusion_rests_on"]]
    return columns, "\n".join(notes)


def _owning(currency: Currency) -> tuple[Columns, str]:
    def price(row: Row) -> str:
        unpriced = f" + {len(row['unpriced'])} unpriced" if row["unpriced"] else ""
        return "no price" if row["price"] is None else money(row["price"], currency) + unpriced

    return (
        {
            "Owned": lambda row: f"{row['owned']} of {row['needed']}",
            "The rest": price,
        },
        "Of its average deck, basic lands aside. `decklore brew NAME --owned FILE` goes further.",
    )


def _change(first: Row) -> tuple[Columns, str]:
    return {
        "Before": lambda row: f"{row['earlier_entries']:,}: {percent(row['earlier_share'])}",
        "After": lambda row: f"{row['recent_entries']:,}: {percent(row['recent_share'])}",
        "Change": lambda row: points(row["change"]),
        "99% interval": lambda row: f"{points(row['change_low'])} to {points(row['change_high'])}",
    }, (
        f"Entries and share from {first['earlier_since']}, against those from {first['since']} to "
        f"{first['until']}. A change whose interval holds 0 may be chance."
    )


def _results(rows: list[Row]) -> list[tuple[Columns, str]]:
    parts = []
    if usual := next(filter(None, (row["format_top_quarter_rate"] for row in rows)), None):
        places = _rate("Top quarter", "top_quarter_rate", "top_quarter_low", "top_quarter_high")
        note = f"Top quarter: of its entries placed in whole fields; {usual:.1%} for all together."
        parts.append(({"Placed": lambda row: row["placed"], **places}, note))
    if usual := next(filter(None, (row["format_win_rate"] for row in rows)), None):
        won, interval = _rate("Won", "win_rate", "win_rate_low", "win_rate_high").values()
        note = f"Won: of its matches where losses are known; {usual:.1%} for all together."
        parts.append(({"Won": won, "Its interval": interval}, note))
    return [*parts, ({}, "The ranking draws small samples towards the rate of all.")]
