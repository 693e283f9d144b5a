"""Printing the parts that the answers of `advise`, `brew` and `mana` have in common."""

from collections.abc import Sequence
from itertools import groupby

from decklore.advice.choose.plan import Swap
from decklore.advice.context import Basis
from decklore.cli.output import credit, price_cell, print_table
from decklore.decks.price import Currency, money
from decklore.words import counted


def basis_line(basis: Basis, format: str) -> str:
    precons = f" ({basis.near_precons:,} close to a precon)" if basis.near_precons else ""
    own = (
        f"{counted(basis.decks, f'{format} deck')}: {basis.identity_decks:,} in these colours, "
        f"{basis.commander_decks:,} with this commander{precons}."
    )
    if not basis.edhrec_decks:
        return f"From {own}"
    return f"From EDHREC's counts of {counted(basis.edhrec_decks, 'deck')}, and {own}"


def source_credits(basis: Basis, *, shows_combos: bool) -> str:
    """Credit the outside sources that an answer used. The text is empty if it used none."""
    used = {"edhrec": basis.edhrec_decks > 0, "spellbook": shows_combos}
    return credit(*(source for source, is_used in used.items() if is_used))


def print_swaps(swaps: Sequence[Swap], price: float, currency: Currency) -> None:
    rows = []
    for swap, same in groupby(swaps):
        count = len(list(same))
        times = f"{count} " if count > 1 else ""
        rows.append(
            (times + swap.cut, times + swap.add, price_cell(swap.price, currency), swap.reason)
        )
    title = f"Plan: {counted(len(swaps), 'swap')}"
    if price:
        title += f" for {money(price, currency)}"
    print_table(("Out", "In", "Price", "Why"), rows, f"{title}, best first")
