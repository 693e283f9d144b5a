"""What `advise`, `brew` and `mana` share: reading a deck, the player's limits, writing a deck."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from decklore.corpus.arguments import find_deck
from decklore.corpus.corpus import Corpus
from decklore.corpus.limits import LimitArguments
from decklore.decks.files.reading import read_collection, read_deck
from decklore.decks.files.writing import write_deck
from decklore.decks.price import Currency
from decklore.decks.record import Format
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.files import STANDARD_INPUT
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
        The most to spend on cards that you do not have. Basic lands are free.
    currency
        Of the budget and the prices. Default: usd.
    owned
        Your collection, or any list of cards. They are free; without --budget, none is bought.
    bracket
        Keep to a bracket, 1 to 5: its limits on Game Changers, land denial, extra turns and combos.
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
) -> tuple[Deck, LimitArguments]:
    """The deck of a file, a precon or a command zone, and the limits on it."""
    _check_output(options, file, data)
    catalog, format, owned = corpus.catalog, options.format, None
    if file is None and not commanders:
        raise InputError("give a deck file, a precon's name, or a commander: --commander NAME.")
    if file is None:
        deck = find_deck(catalog, commanders, ())
    elif file != STANDARD_INPUT and not file.exists():
        precon = corpus.precon(str(file))
        deck = find_deck(catalog, commanders or precon["commanders"], precon["cards"])
    else:
        read = read_deck(file, catalog, commanders)
        _warn(read.warnings(catalog), read.label)
        if read.commander_advice:
            raise InputError(f"{read.label}: {read.commander_advice}")
        deck, format = read.deck, format or read.format
    if options.owned:
        collection = read_collection(options.owned, catalog)
        _warn(collection.warnings(catalog), str(options.owned))
        owned = {card.name: copies for card, copies in collection.cards.items()}
    return deck, LimitArguments(
        format=format,
        budget=options.budget,
        currency=options.currency,
        owned=owned,
        bracket=options.bracket,
        keep=options.keep,
        exclude=options.exclude,
    )


def answered_deck(corpus: Corpus, asked: Deck, answer: Mapping[str, Any]) -> Deck:
    cards = {corpus.catalog.require(name): copies for name, copies in answer["cards"].items()}
    return Deck(asked.commanders, cards, asked.companion)


def save(corpus: Corpus, asked: Deck, answer: dict[str, Any], path: Path | None) -> None:
    """Write the answer's deck, and add any notes on the file to the answer's own."""
    if path:
        notes = write_deck(answered_deck(corpus, asked, answer), path)
        answer["notes"] = [*answer["notes"], *notes]
        left_out = " It leaves out the names that match no card." * bool(asked.unknown_copies)
        print(f"Wrote {path}.{left_out}", file=sys.stderr)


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
