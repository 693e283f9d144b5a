"""What `advise`, `brew` and `mana` share: reading a deck, the player's limits, writing a deck."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Group, Parameter

from decklore.advice.explain.notes import Note
from decklore.advice.limits import Limits
from decklore.cards.catalog import Catalog
from decklore.corpus.arguments import find_deck, find_limits
from decklore.corpus.corpus import Corpus
from decklore.corpus.deck_argument import open_deck, require_commander
from decklore.decks.files.reading import read_collection
from decklore.decks.files.writing import write_deck
from decklore.decks.price import Currency
from decklore.decks.record import Format
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.store.folder import DataFolder
from decklore.store.outputs import check_output

Cards = Annotated[tuple[str, ...], Parameter(negative="", show_default=False)]


@Parameter(name="*", group=Group("Limits"), negative="", show_default=False)
@dataclass(frozen=True, kw_only=True)
class LimitOptions:
    """
    Parameters
    ----------
    budget
        The most to spend on cards that you do not have. Plain basic lands are free.
    currency
        Of the budget and the prices. Default: usd.
    owned
        Your collection, or any list of cards. They are free; without --budget, none is bought.
    bracket
        Keep to the rules of a bracket, 1 to 5, and aim at the strength of its decks.
    keep
        A card that the deck must have. May be repeated.
    exclude
        A card that the deck must not have. May be repeated.
    format
        Whose rules the deck follows. Default: what its file says, else commander.
    output
        Write the deck to this file, ready to import. Its name may end in .txt, .csv or .dek.
    overwrite
        Allow --output to replace a file that was read.
    """

    budget: float | None = None
    currency: Currency = "usd"
    owned: Path | None = None
    bracket: int | None = None
    keep: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    format: Format | None = None
    output: Path | None = None
    overwrite: bool = False


def read_question(
    corpus: Corpus,
    file: Path | None,
    commanders: tuple[str, ...],
    options: LimitOptions,
    data: Path,
) -> tuple[Deck, Limits]:
    """Return the deck that a file, a precon or the commanders give, and the limits on it."""
    _check_output(options, file, data)
    catalog, file_format, owned = corpus.catalog, None, None
    if file is None and not commanders:
        raise InputError("give a deck file, a precon's name, or a commander: --commander NAME.")
    if file is None:
        deck = find_deck(catalog, commanders, ())
    else:
        read = open_deck(file, catalog, corpus.find_precon, commanders)
        _warn(read.warnings(catalog), read.label)
        deck, file_format = require_commander(read), read.format
    if options.owned:
        owned = read_collection(options.owned, catalog)
        _warn(owned.warnings(catalog), str(options.owned))
    return deck, find_limits(
        catalog,
        file_format,
        format=options.format,
        budget=options.budget,
        currency=options.currency,
        owned=owned,
        bracket=options.bracket,
        keep=options.keep,
        exclude=options.exclude,
    )


def answered_deck(catalog: Catalog, asked: Deck, cards: Mapping[str, int]) -> Deck:
    """Make a deck of an answer's cards, with the commanders and companion of the question."""
    copies = {catalog.require(name): count for name, count in cards.items()}
    return Deck(asked.commanders, copies, asked.companion)


def save(catalog: Catalog, asked: Deck, cards: Mapping[str, int], path: Path | None) -> list[Note]:
    """Write an answer's cards to `path`, if there is one, and return any notes about the file."""
    if not path:
        return []
    notes = write_deck(answered_deck(catalog, asked, cards), path)
    left_out = " It leaves out the names that match no card." if asked.unknown_copies else ""
    print(f"Wrote {path}.{left_out}", file=sys.stderr)
    return [Note(text) for text in notes]


def _check_output(options: LimitOptions, file: Path | None, data: Path) -> None:
    if not (output := options.output):
        return
    check_output(output, DataFolder(data))
    read = [path for path in (file, options.owned) if path and path.exists()]
    if not options.overwrite and output.exists() and any(map(output.samefile, read)):
        raise InputError(
            f"{output} is a file that this command reads. Choose another --output, or replace it "
            "with --overwrite."
        )


def _warn(warnings: Iterable[str], label: str) -> None:
    for warning in warnings:
        print(f"{label}: {warning}", file=sys.stderr)
