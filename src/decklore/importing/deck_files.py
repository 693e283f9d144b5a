"""A player's deck file as a record of the raw store."""

import hashlib
import os
from pathlib import Path

from decklore.cards.catalog import Catalog
from decklore.decks.formats.listing import FormatError, NotADeckError, raw_names
from decklore.decks.reading import DeckFile, read_deck
from decklore.decks.record import Format, RawDeck

SOURCE = "files"


def read_deck_file(path: Path, catalog: Catalog) -> DeckFile:
    """Like `read_deck`, but a README or licence, which has lines too, is told from a deck."""
    file = read_deck(path, catalog)
    if len(file.unknown) > len(file.rows) - len(file.unknown) or not file.rows:
        raise NotADeckError(f"{path}: most of its lines name no card, so it is not a deck.")
    return file


def as_raw_deck(file: DeckFile, source_id: str, format: Format) -> RawDeck:
    try:
        names = raw_names(file.rows)
    except FormatError as error:
        raise error.located(file.label) from error
    return RawDeck(source=SOURCE, source_id=source_id, format=format, **names._asdict())


def id_of_path(path: Path) -> str:
    """The file's name and a digest of where it is, which gives away no folder's name."""
    place = path.resolve()
    name = place.name.encode(errors="replace").decode()
    return f"{name}#{hashlib.sha256(os.fsencode(place)).hexdigest()[:12]}"


def id_of_content(path: Path) -> str:
    """For a deck that came through a pipe, and so has no place of its own."""
    return f"stdin#{hashlib.sha256(path.read_bytes()).hexdigest()[:12]}"
