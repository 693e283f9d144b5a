"""Groups the rows of a table, which has one row for each card, into decks."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice

from decklore.cards.catalog import Catalog
from decklore.dates import parse_day
from decklore.decks.commanders import commander_label
from decklore.decks.files.arranging import Arrangement
from decklore.decks.files.formats import tables
from decklore.decks.files.formats.columns import COUNTS, DECK_ROLES
from decklore.decks.files.formats.deck_columns import is_blank, with_leaders
from decklore.decks.files.formats.headings import format_named
from decklore.decks.files.formats.lines import cards_named
from decklore.decks.files.listing import Entry, FormatError, Listing, NotADeckError, raw_names
from decklore.decks.record import Format, RawDeck, parse_places
from decklore.importing.corpus_lines import listed_cards
from decklore.importing.deck_files import LARGEST_DECK, SOURCE
from decklore.importing.summary import ImportSummary
from decklore.importing.table_files import DeckTable
from decklore.words import counted

_COMPARED_DECKS = 20
_MOST_ROWS_A_DECK = 5_000
_TALLY = re.compile(r"([0-9]{1,6})(?:[.,]0+)?")


@dataclass
class _DeckRows:
    first_row: int
    entries: list[Entry] = field(default_factory=list)
    descriptions: dict[tuple[str, ...], None] = field(default_factory=dict)
    """The distinct values of the columns that describe the deck, in the order of its rows."""
    fault: str = ""


class TableReader:
    """Groups a table's rows into decks. Rows that cannot be read are reported to `summary`."""

    def __init__(self, table: DeckTable, catalog: Catalog, summary: ImportSummary) -> None:
        self._table, self._catalog, self._summary = table, catalog, summary
        columns = table.layout.columns
        shared = {*DECK_ROLES, "title", "format", *table.leaders}
        self._deck_roles = [role for role in columns if role in shared]
        self._card_roles = [role for role in columns if role not in self._deck_roles]
        # Millions of rows hold some thousands of distinct cards.
        self._entry = cache(self._read_entry)
        self._cards_named = cache(partial(cards_named, catalog=catalog))
        self._inferred = 0
        self._decks = self._gather()
        self._refuse_counts(list(self._decks.values()))

    def first_commanders(self) -> dict[str, str]:
        """Return the commanders of the first decks, by deck id, to recognise a moved table."""
        found = {}
        for key, deck in islice(self._decks.items(), _COMPARED_DECKS):
            entries = with_leaders(deck.entries, self._named_leaders(deck), self._cards_named)
            names = {entry.name for entry in entries if entry.zone == "commander"}
            cards = {card for name in names for card in self._cards_named(name)}
            found[self._deck_id(key)] = commander_label(list(cards))
        return found

    def decks(
        self, file_id: str, format_of: Callable[[str, Format | None], Format]
    ) -> Iterator[RawDeck]:
        """Yield the table's decks.

        `format_of` chooses a deck's format, given its id and the format that its rows state.
        """
        path, leaderless = self._table.path, 0
        for key, deck in self._decks.items():
            try:
                if deck.fault:
                    self._summary.add_problem(f"{deck.fault} The deck was left out.")
                elif raw_deck := self._raw_deck(deck, file_id, key, format_of):
                    if not raw_deck.commanders:
                        leaderless += 1
                    yield raw_deck
            except (ValueError, FormatError) as error:
                self._summary.add_problem(
                    f"{self._table.where(deck.first_row)}: {str(error).rstrip('.')}. "
                    "The deck that starts there was left out."
                )
        advice = "Name the commanders in a `commander` column, and import the table again."
        if self._inferred:
            self._summary.add_note(
                f"{path}: inferred the commander of {counted(self._inferred, 'deck')}, "
                f"which may be wrong. {advice}"
            )
        if leaderless:
            self._summary.add_note(
                f"{path}: stored {counted(leaderless, 'deck')} without a commander, "
                f"which the build will reject. {advice}"
            )

    def _gather(self) -> dict[tuple[str, ...], _DeckRows]:
        table, layout = self._table, self._table.layout
        key_at, deck_at, card_at = (
            [layout.columns[role] for role in roles]
            for roles in (table.key, self._deck_roles, self._card_roles)
        )
        decks: dict[tuple[str, ...], _DeckRows] = {}
        key, skipped = ("",) * len(key_at), []
        header: Sequence[str] = ()
        for number, cells in table.rows():
            header = cells if number == layout.header_line else header
            if number <= layout.header_line or cells == header or not any(cells):
                continue
            if len(cells) != layout.width:
                cells = tables.fitted(cells, layout, self._catalog)
            own_key = tuple([cells[at].strip() for at in key_at])
            name = cells[layout.columns["name"]].strip()
            is_remark = bool(own_key) and not any(own_key) and not self._cards_named(name)
            if is_blank(name) or is_remark:
                skipped.append(number)
                continue
            # A spreadsheet may name the deck only on its first row.
            key = own_key if any(own_key) else key
            if key not in decks:
                decks[key] = _DeckRows(number)
            deck = decks[key]
            try:
                if any(cells[layout.width :]):
                    raise FormatError("more cells than columns. Quote the names that hold commas.")
                if len(deck.entries) >= _MOST_ROWS_A_DECK:
                    raise FormatError(f"more than {_MOST_ROWS_A_DECK:,} rows for one deck.")
                deck.entries.append(self._entry(*[cells[at] for at in card_at]))
                deck.descriptions[tuple([cells[at] for at in deck_at])] = None
            except FormatError as error:
                deck.fault = deck.fault or f"{table.where(number)}: {error}"
        if skipped:
            self._summary.add_note(
                f"{table.where(skipped[0])}: it names no card. "
                f"Passed over {counted(len(skipped), 'such row')}."
            )
        return decks

    def _read_entry(self, *cells: str) -> Entry:
        row = {
            role: "" if is_blank(cell.strip()) else " ".join(cell.split())
            for role, cell in zip(self._card_roles, cells, strict=True)
        }
        return tables.read_entry(row, None, "main", self._catalog)

    def _refuse_counts(self, decks: list[_DeckRows]) -> None:
        """Refuse a table in which every group of rows is too large to be a deck.

        Card lists and counts by commander have columns much like those of a table of decks.
        """
        if all(sum(entry.quantity for entry in deck.entries) > LARGEST_DECK for deck in decks):
            raise NotADeckError(
                f"{self._table.path}: its rows make no deck of {LARGEST_DECK} cards or fewer. "
                "If it holds decks, tell them apart in a `deck_id` column."
            )

    def _raw_deck(
        self,
        deck: _DeckRows,
        file_id: str,
        key: tuple[str, ...],
        format_of: Callable[[str, Format | None], Format],
    ) -> RawDeck | None:
        """Convert a deck's rows into a `RawDeck`, or return None if it is not a Commander deck."""
        values = self._values(deck)
        # A column whose value changes within a deck is about the cards, as a `rank` may be.
        facts = {role: cells[0] for role, cells in values.items() if len(cells) == 1}
        stated = facts.get("format", "")
        if not format_named(stated) and stated and not stated.isdecimal():
            self._summary.other_formats += 1
            return None
        commanders, companion, cards = raw_names(self._arranged(deck))
        size = sum(filter(None, cards.values()))
        if size > LARGEST_DECK:
            raise ValueError(f"{size:,} cards are no deck. Give each deck its own `deck_id`")
        if not self._table.layout.columns.keys() & COUNTS:
            cards = listed_cards([name for name, count in cards.items() for _ in range(count or 1)])
        standing, last_standing = parse_places(facts.get("standing", "").removesuffix(".0"))
        source_id = f"{file_id}/{self._deck_id(key)}"
        return RawDeck(
            source=SOURCE,
            source_id=source_id,
            format=format_of(source_id, format_named(stated)),
            commanders=commanders,
            companion=companion,
            cards=cards,
            url=facts.get("url") if facts.get("url", "").startswith("http") else None,
            event=facts.get("event"),
            # Another table may number its events in the same way.
            event_id=f"{file_id}/{facts['event id']}" if "event id" in facts else None,
            updated=parse_day(facts.get("date")),
            event_size=_tally(facts, "event size"),
            standing=standing,
            last_standing=last_standing,
            wins=_tally(facts, "wins"),
            losses=_tally(facts, "losses"),
            draws=_tally(facts, "draws"),
        )

    def _values(self, deck: _DeckRows) -> Mapping[str, list[str]]:
        """Return the distinct values that the deck's rows have in each column that describes it."""
        values: dict[str, list[str]] = {}
        for at, role in enumerate(self._deck_roles):
            distinct = dict.fromkeys(" ".join(cells[at].split()) for cells in deck.descriptions)
            values[role] = [cell for cell in distinct if not is_blank(cell)]
        return values

    def _named_leaders(self, deck: _DeckRows) -> dict[str, list[str]]:
        values = self._values(deck)
        return {role: values[role] for role in self._table.leaders}

    def _arranged(self, deck: _DeckRows) -> Sequence[Entry]:
        entries = with_leaders(deck.entries, self._named_leaders(deck), self._cards_named)
        is_led = any(entry.zone == "commander" for entry in entries)
        if is_led and not any(entry.doubtful for entry in entries):
            return entries
        arranged = Arrangement(Listing(entries), self._catalog)
        if not is_led and arranged.zone("commander"):
            self._inferred += 1
        return arranged.rows

    def _deck_id(self, key: tuple[str, ...]) -> str:
        """Return the table's own id for a deck, or else a hash of its key.

        The key is hashed because titles and links may contain players' names.
        """
        if self._table.key[-1:] in (["deck id"], ["id"]) and "://" not in key[-1]:
            return "/".join(part.removesuffix(".0") for part in key)
        return hashlib.sha256("\n".join(key).encode()).hexdigest()[:12]


def _tally(facts: Mapping[str, str], role: str) -> int | None:
    if role not in facts:
        return None
    if not (number := _TALLY.fullmatch(facts[role])):
        raise ValueError(f"{facts[role][:30]!r} for {role} is no whole number")
    return int(number[1])
