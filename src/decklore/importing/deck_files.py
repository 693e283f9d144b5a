"""Converts a player's deck file into a deck for the raw store, and gives it a stable id."""

import hashlib
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from decklore.cards.catalog import Catalog
from decklore.decks.commanders import commander_label
from decklore.decks.files.formats.lines import read_line
from decklore.decks.files.listing import FormatError, NotADeckError, raw_names
from decklore.decks.files.reading import DeckFile, read_deck
from decklore.decks.record import Format, RawDeck
from decklore.errors import InputError
from decklore.files import read_start
from decklore.store.raw.copies import ARRIVAL, best_copies, without_withdrawn
from decklore.store.raw.file_places import Places, file_name
from decklore.store.raw.imports import ImportWriter

SOURCE = "files"

LARGEST_DECK = 250
_DECK_SIGNS = [
    re.compile(r"(?m)^ *\d+x? [\[A-Z].*\n *\d+x? [\[A-Z]"),
    re.compile(r"(?is)\A\s*<.*<cards? "),
    re.compile(r'(?is)\A\s*[\[{].*"(?:mainboard|commanders?|cards|quantity)" ?:'),
    re.compile(r'(?im)\A(?:.*\n){0,3}(?:.*[,;\t])?"?(?:qty|quantity|count)"?(?:[,;\t]|$)'),
]


def may_be_deck(path: Path, catalog: Catalog) -> bool:
    """Guess from its start whether a file that was found in a folder is worth reading as a deck."""
    start = read_start(path)
    if any(sign.search(start) for sign in _DECK_SIGNS):
        return True
    lines = [line.strip()[:200] for line in start.split("\n")[:20] if line.strip()]
    naming_cards = [
        read_line(line, catalog).known or any(map(catalog.find, re.split("[,;\t]", line)))
        for line in lines
    ]
    return 3 * sum(naming_cards) > len(lines)


def read_deck_file(path: Path, catalog: Catalog) -> DeckFile:
    """Read a deck file, and refuse it if it is a collection or most lines name no card."""
    if not catalog.cards:
        raise InputError(
            f"{path}: read as a deck file, which needs cards, and there is no card list yet. "
            "Run `decklore crawl mtgjson`, or import AtomicCards.json along with it."
        )
    file = read_deck(path, catalog)
    if len(file.unknown) > len(file.rows) - len(file.unknown) or not file.rows:
        raise NotADeckError(f"{path}: most of its lines name no card, so it is not a deck.")
    if file.deck.size > LARGEST_DECK:
        raise NotADeckError(f"{path}: {file.deck.size:,} cards are a collection, not a deck.")
    return file


def remarks(file: DeckFile, catalog: Catalog) -> list[str]:
    leaderless = (
        "Stored without a commander, so the build will reject it. "
        "List one under a Commander heading and import it again."
    )
    return file.warnings(catalog) + ([] if file.deck.commanders else [leaderless])


class _EarlierDeck(NamedTuple):
    source_id: str
    commander: str
    format: Format


class EarlierFiles:
    """An index of the decks from earlier files, which decides a new deck's id and format."""

    def __init__(self, writer: ImportWriter, catalog: Catalog, places: Places) -> None:
        self._replace, self._places = writer.entry.replace, places
        copies = without_withdrawn(writer.copies_before, writer.log).filter(source_key=SOURCE)
        decks = writer.store.with_columns(best_copies(copies), "commanders", "format").sort(ARRIVAL)
        self._by_file: dict[str, list[_EarlierDeck]] = defaultdict(list)
        self._alike: dict[tuple[str, str], list[str]] = defaultdict(list)
        """The ids of earlier files, keyed by file name and commander."""
        self._formats: dict[str, Format] = dict(decks.select("source_id", "format").rows())
        for source_id, names, format in decks.select("source_id", "commanders", "format").rows():
            leaders = [card for name in names for card in catalog.find_commanders(name)]
            earlier = _EarlierDeck(source_id, commander_label(leaders), format)
            file_id = source_id.partition("/")[0]
            self._by_file[file_id].append(earlier)
            self._alike[file_id.rpartition("#")[0], earlier.commander].append(file_id)

    def identify(self, file: DeckFile, path: Path) -> tuple[str, list[str]]:
        """Return the file's id and any remarks for the user. A moved file keeps its earlier id."""
        alike = self._alike[file_name(path), commander_label(file.deck.commanders)]
        file_id, has_moved = self._places.identify(path, self._by_file, alike)
        if has_moved:
            return file_id, [
                f"It is taken for {file_id}, which had its name and commander, and has moved."
            ]
        unplaced = [one for one in alike if not self._places.knows(one)]
        if unplaced and file_id not in self._by_file:
            return file_id, [
                "An earlier release stored a deck of this name and commander from another place. "
                f"If it is the same, run `decklore remove --source {SOURCE} --id '{unplaced[-1]}'`."
            ]
        return file_id, []

    def identify_table(self, commanders: dict[str, str], path: Path) -> str:
        """Return the id of a file that holds a table of decks.

        The file counts as moved, and keeps its id, if an earlier table of the same name had the
        same commanders for most of these decks.
        """
        alike = []
        for file_id, decks in self._by_file.items():
            if file_id.rpartition("#")[0] == file_name(path):
                stored = {(deck.source_id.partition("/")[2], deck.commander) for deck in decks}
                if 2 * len(stored & commanders.items()) > len(commanders):
                    alike.append(file_id)
        return self._places.identify(path, self._by_file, alike)[0]

    def format_of(self, source_id: str, stated: Format | None) -> Format:
        """Choose the format of a table's deck when the user gave none.

        A stated format other than plain Commander wins. Otherwise the deck keeps its earlier
        format.
        """
        if stated in (None, "commander"):
            return self._formats.get(source_id, "commander")
        return stated

    def as_raw_deck(
        self, file: DeckFile, file_id: str, format: Format | None
    ) -> tuple[RawDeck, list[str]]:
        """Return the deck to store and any remarks for the user.

        If the file's commander has changed, the deck gets a new id and the earlier deck is kept.
        """
        try:
            names = raw_names(file.rows)
        except FormatError as error:
            raise error.located(file.label) from error
        commander, earlier = commander_label(file.deck.commanders), self._by_file[file_id]
        same = [one for one in earlier if one.commander == commander]
        same = same or [
            one for one in earlier if self._replace or not commander or not one.commander
        ]
        source_id, remarks = file_id, []
        if same:
            source_id, format = same[-1].source_id, format or same[-1].format
        elif earlier:
            source_id = f"{file_id}/{commander}"
            remarks = [
                f"It held a deck of {earlier[-1].commander} before. Both are kept; to keep only "
                "the new one, run `decklore undo` and import it with --replace."
            ]
        deck = RawDeck(
            source=SOURCE,
            source_id=source_id,
            format=format or file.format or "commander",
            **names._asdict(),
        )
        return deck, remarks


def id_of_content(path: Path) -> str:
    """Return an id made from a file's content, for piped input that has no path of its own."""
    return f"stdin#{hashlib.sha256(path.read_bytes()).hexdigest()[:12]}"
