"""The deck that a question is about, given as names, as a file or as a precon's name."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from decklore.cards.catalog import Catalog
from decklore.corpus.arguments import (
    Copies,
    Names,
    as_names,
    could_lead,
    find_deck,
)
from decklore.corpus.questions.precons import Precon, UnknownPreconError
from decklore.decks.files.reading import DeckFile, read_deck
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.files import STANDARD_INPUT

DeckArgument = Names | os.PathLike[str]
"""The names of a deck's commanders, or a whole deck as a path or as a precon's name."""

CardsArgument = Copies | os.PathLike[str]
"""The cards that go with named commanders, as names or as the path of a deck file."""

FindPrecon = Callable[[str], Precon]


def parse_deck_argument(
    catalog: Catalog, find_precon: FindPrecon, commanders: DeckArgument, cards: CardsArgument
) -> DeckFile:
    """Return the deck that the first two arguments of a `Corpus` method stand for.

    A name that comes without cards is a commander's if that card could be one, and otherwise a
    precon's.
    """
    if isinstance(commanders, os.PathLike):
        if isinstance(cards, os.PathLike) or as_names(cards):
            raise InputError(f"{commanders} is a whole deck, so give no cards with it.")
        return open_deck(Path(commanders), catalog, find_precon)
    names = as_names(commanders)
    if isinstance(cards, os.PathLike):
        return open_deck(Path(cards), catalog, find_precon, names)
    deck_cards = cards if cards is None or isinstance(cards, Mapping) else as_names(cards)
    if len(names) == 1 and not deck_cards:
        return _commander_or_precon(names[0], catalog, find_precon)
    return _unfiled(find_deck(catalog, names, deck_cards))


def open_deck(
    path: Path, catalog: Catalog, find_precon: FindPrecon, commanders: Sequence[str] = ()
) -> DeckFile:
    """Read a deck file or, if there is no such file, the precon of that name.

    `commanders` replace those that the file or the precon has.
    """
    if path == STANDARD_INPUT or os.path.lexists(path):
        return read_deck(path, catalog, commanders)
    try:
        precon = find_precon(str(path))
    except UnknownPreconError as error:
        advice = error.advice or "Check the path."
        raise InputError(f"{path}: no such file, and no precon of that name. {advice}") from error
    return _unfiled(find_deck(catalog, commanders or precon.commanders, precon.cards), str(path))


def require_commander(file: DeckFile) -> Deck:
    """Return the deck, or refuse a file whose commander is unmarked or misspelt."""
    if file.rows and file.commander_advice:
        raise InputError(f"{file.label}: {file.commander_advice}")
    return file.deck


def _commander_or_precon(name: str, catalog: Catalog, find_precon: FindPrecon) -> DeckFile:
    named = catalog.find_commanders(name)
    if not any(map(could_lead, named)):
        try:
            precon = find_precon(name)
            return _unfiled(find_deck(catalog, precon.commanders, precon.cards), name)
        except UnknownPreconError as error:
            if error.advice and not named and not catalog.matches(name, leading=True):
                raise
    return _unfiled(find_deck(catalog, name, ()))


def _unfiled(deck: Deck, label: str = "The deck") -> DeckFile:
    """Wrap a deck that came from no file, and so has no lines or notes."""
    return DeckFile(label, deck, rows=(), candidates=(), notes=())
