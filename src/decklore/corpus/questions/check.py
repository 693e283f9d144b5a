"""`check` for a deck given by its names or as a file."""

import os
from collections.abc import Mapping
from pathlib import Path

from decklore.cards.catalog import Catalog
from decklore.corpus.arguments import Names, find_deck
from decklore.decks.combos import ComboIndex
from decklore.decks.files.reading import DeckFile, read_deck
from decklore.decks.price import Currency
from decklore.decks.verdict import Verdict, judge


def check(
    catalog: Catalog,
    combos: ComboIndex | None,
    commanders: Names | os.PathLike[str] | DeckFile,
    cards: Names | Mapping[str, int],
    format: str | None,
    currency: Currency,
) -> Verdict:
    if isinstance(commanders, DeckFile):
        file = commanders
    elif isinstance(commanders, os.PathLike):
        file = read_deck(Path(commanders), catalog)
    else:
        file = DeckFile("The deck", find_deck(catalog, commanders, cards), (), (), ())
    return judge(file, catalog, format, combos, currency)
