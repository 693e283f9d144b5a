"""Printing the parts that the answers of `advise`, `brew` and `mana` have in common."""

from collections.abc import Sequence
from itertools import groupby
from textwrap import fill

from decklore.advice.choose.plan import Swap
from decklore.advice.context import Basis
from decklore.cli.console import out
from decklore.cli.output import credit, price_cell, say
from decklore.decks.price import Currency, money
from decklore.words import counted, listed

Entry = tuple[Sequence[str | None], str]
"""The parts of a heading, of which any may be missing, and the sentences that go under it."""

_INDENT = "    "


def basis_line(basis: Basis, format: str) -> str:
    precons = f" ({basis.near_precons:,} close to a precon)" if basis.near_precons else ""
    own = (
        f"{counted(basis.decks, f'{format} deck')}: {basis.identity_decks:,} in these colours, "
        f"{basis.commander_decks:,} with this commander{precons}."
    )
    if not basis.edhrec_decks:
        return f"From {own}"
    return f"From EDHREC's counts of {counted(basis.edhrec_decks, 'deck')}, and {own}"


def theme_lines(themes: Sequence[str]) -> list[str]:
    return [f"Theme{'s' if len(themes) > 1 else ''}: {listed(themes)}."] if themes else []


def source_credits(basis: Basis, *, shows_combos: bool) -> str:
    """Credit the outside sources that an answer used. The text is empty if it used none."""
    used = {"edhrec": basis.edhrec_decks > 0, "spellbook": shows_combos}
    return credit(*(source for source, is_used in used.items() if is_used))


def print_swaps(swaps: Sequence[Swap], price: float, currency: Currency) -> None:
    entries: list[Entry] = []
    for swap, same in groupby(swaps):
        count = len(list(same))
        times = f"{count} " if count > 1 else ""
        heading = f"{times}{swap.cut} -> {times}{swap.add}"
        entries.append(((heading, price_cell(swap.price, currency)), swap.reason))
    title = f"Plan: {counted(len(swaps), 'swap')}"
    if price:
        title += f" for {money(price, currency)}"
    print_entries(f"{title}, best first (out -> in)", entries)


def print_entries(title: str, entries: Sequence[Entry]) -> None:
    """Print each reason under its heading. In a table's column it would be many lines tall."""
    if entries:
        say(f"\n{title}", "bold")
    width = max(out.width, 2 * len(_INDENT))
    for parts, text in entries:
        say("  ".join(filter(None, parts)), "cyan")
        say(fill(text, width, initial_indent=_INDENT, subsequent_indent=_INDENT))
