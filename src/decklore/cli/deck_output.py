"""What the answers of `advise`, `brew` and `mana` show alike."""

from collections.abc import Sequence
from itertools import groupby

from decklore.advice.choose.plan import Swap
from decklore.advice.context import Basis
from decklore.cli.output import price_cell, print_table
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


def print_swaps(swaps: Sequence[Swap], price: float, currency: Currency) -> None:
    rows = [
        (times + swap.cut, times + swap.add, price_cell(swap.price, currency), swap.reason)
        for swap, same in groupby(swaps)
        for count in [len(list(same))]
        for times in [f"{count} " * (count > 1)]
    ]
    title = f"Plan: {counted(len(swaps), 'swap')}" + f" for {money(price, currency)}" * bool(price)
    print_table(("Out", "In", "Price", "Why"), rows, f"{title}, best first")
