"""Reads a player's deck or collection from a file in any supported format.

The parsers compile many patterns, so they are imported only when a file is read.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.catalog import Catalog, did_you_mean
from decklore.decks.commanders import commander_label
from decklore.decks.files.inference import CardRow, candidates, size_of
from decklore.decks.files.listing import Entry, FormatError, Listing, Zone, where
from decklore.decks.files.size_limits import COLLECTION_LIMITS, DECK_LIMITS, SizeLimits
from decklore.decks.record import Format
from decklore.decks.rules import Deck
from decklore.files import label_of, read_bytes

_MOST_NAMED = 12
_NO_SUGGESTION = "Check its spelling; for a new card or reskin, run `decklore crawl mtgjson`."

_OUTSIDE: dict[Zone, str] = {
    "sideboard": "in the sideboard",
    "maybeboard": "in the maybeboard",
    "tokens": "listed as tokens",
    "extras": "such as Attractions, stickers or planes",
    "notes": "mentioned in the notes round the list",
}
_UNOWNED: dict[Zone, str] = {
    "maybeboard": "in a wish list or maybeboard",
    "tokens": "tokens or art cards",
    "notes": "mentioned in notes",
}


@dataclass(frozen=True)
class DeckFile:
    label: str
    """Messages refer to the file by this name."""
    deck: Deck
    rows: Sequence[CardRow]
    """These are the commanders, the other cards and the companion, as the file lists them."""
    candidates: Sequence[str]
    """These name the cards that could lead the deck, if its commander is not known."""
    notes: Sequence[str]
    """These describe each judgement made in reading the file, and all that was left out."""
    format: Format | None = None
    """This is set only if the file itself names its format."""

    @property
    def lines(self) -> dict[Card, list[int]]:
        lines: dict[Card, list[int]] = {}
        for row in self.rows:
            if row.card:
                lines.setdefault(row.card, []).extend(filter(None, [row.line]))
        return lines

    @property
    def unknown(self) -> list[Entry]:
        return [row for row in self.rows if not row.card]

    @property
    def commander_advice(self) -> str | None:
        """Return what to tell the player if a commander is missing or unknown, or else None."""
        if misspelt := [entry.name[:200] for entry in self.unknown if entry.zone == "commander"]:
            return f"The commander {misspelt[0]!r} is no card. Correct it, or give --commander."
        if self.deck.commanders:
            return None
        advice = "Name it with --commander, or list it under a Commander heading."
        if not self.candidates:
            return f"No commander is marked, and no card here can lead these colours. {advice}"
        return f"No commander is marked. It could be {_some(self.candidates, '; ')}. {advice}"

    def warnings(self, catalog: Catalog) -> list[str]:
        """Return the notes and unknown names, for commands that go on despite them."""
        return [*self.notes, *_unknown_warnings(self.unknown, catalog)]


@dataclass(frozen=True)
class Collection:
    cards: Mapping[Card, int]
    unknown: Sequence[Entry]
    notes: Sequence[str]

    def warnings(self, catalog: Catalog) -> list[str]:
        return [*self.notes, *_unknown_warnings(self.unknown, catalog)]


def read_deck(path: Path, catalog: Catalog, commanders: Sequence[str] = ()) -> DeckFile:
    """Read a deck; `-` is standard input. `commanders` overrule what the file marks."""
    return parse_deck(read_bytes(path, DECK_LIMITS.bytes), label_of(path), catalog, commanders)


def parse_deck(
    content: bytes, label: str, catalog: Catalog, commanders: Sequence[str] = ()
) -> DeckFile:
    chosen = [card for name in commanders for card in catalog.require_commanders(name)]
    from decklore.decks.files.arranging import Arrangement

    listing = _listing(content, label, catalog, DECK_LIMITS)
    if listing.has_several_decks:
        raise FormatError(
            f"{label}: this table holds several decks. Give one deck's rows, or add them all "
            "to the corpus with `decklore import`."
        )
    arranged = Arrangement(listing, catalog, list(dict.fromkeys(chosen)))
    hundred, companions = arranged.zone("commander", "main"), arranged.zone("companion")[:1]
    leaders = arranged.zone("commander")
    deck = Deck(
        commanders=sorted(_count(leaders), key=lambda card: card.name),
        cards=_count(hundred),
        companion=companions[0].card if companions else None,
        unknown_copies=size_of([row for row in hundred if not row.card]),
    )
    possible = [] if leaders else candidates(hundred)
    outside = [
        f"Not among the 100: {size_of(rows)} {place}{where(rows)}."
        for zone, place in _OUTSIDE.items()
        if (rows := arranged.zone(zone))
    ]
    return DeckFile(
        label=label,
        deck=deck,
        rows=[*hundred, *companions],
        candidates=[commander_label(list(_count(rows))) for rows in possible],
        notes=[*arranged.notes, *outside, *_left_out(listing)],
        format=listing.format,
    )


def read_collection(path: Path, catalog: Catalog) -> Collection:
    """Read every card in a file as owned, on any board, except for tokens and wish lists."""
    from decklore.decks.files.arranging import rows_of

    content = read_bytes(path, COLLECTION_LIMITS.bytes)
    listing = _listing(content, label_of(path), catalog, COLLECTION_LIMITS)
    rows = rows_of(listing, catalog)
    for row in rows:
        if row.owned == 0 and row.zone != "tokens":
            row.zone = "maybeboard"
        row.quantity = row.owned or row.quantity
    owned = [row for row in rows if row.zone not in _UNOWNED]
    notes = [*listing.notes, *_left_out(listing)]
    for zone, place in _UNOWNED.items():
        if unowned := [row for row in rows if row.zone == zone]:
            notes.append(f"Not counted as owned: {size_of(unowned):,} {place}.")
    return Collection(_count(owned), [row for row in owned if not row.card], notes)


def _listing(content: bytes, label: str, catalog: Catalog, limits: SizeLimits) -> Listing:
    from decklore.decks.files.detect import parse_listing

    try:
        return parse_listing(content, catalog, limits)
    except FormatError as error:
        raise error.located(label) from error
    except RecursionError as error:
        raise FormatError(f"{label}: nested too deeply for a deck. Check it.") from error


def _count(rows: Sequence[CardRow]) -> dict[Card, int]:
    cards: Counter[Card] = Counter()
    for row in rows:
        if row.card:
            cards[row.card] += row.quantity
    return dict(cards)


def _left_out(listing: Listing) -> Iterator[str]:
    if listing.skipped:
        texts = [f"{text[:40]!r} (line {line})" for line, text in listing.skipped.items()]
        rest = where([Entry("", line=line) for line in listing.skipped][_MOST_NAMED:])
        yield f"Read as titles, headings or remarks, not cards: {_some(texts, ', ')}{rest}."
    if none := [entry for entry in listing.entries if not entry.quantity]:
        yield f"Left out for a quantity of 0: {_some([repr(e.name) for e in none], ', ')}."


def _some(texts: Sequence[str], separator: str) -> str:
    more = len(texts) - _MOST_NAMED
    return separator.join(texts[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def describe_unknown(
    entries: Sequence[Entry], catalog: Catalog
) -> Iterator[tuple[Entry, str, str | None]]:
    """Yield each unknown entry with a sentence about it, and the card that was probably meant."""
    # Each suggestion searches the whole card list, and past a deck's worth they help no one.
    wanted = len(entries) if len(entries) <= DECK_SIZE else _MOST_NAMED
    for position, entry in enumerate(entries):
        meant = (
            catalog.matches(entry.name, leading=entry.zone == "commander")
            if position < wanted
            else []
        )
        advice = did_you_mean(meant) or _NO_SUGGESTION
        yield entry, f"No card is named {entry.name[:200]!r}. {advice}", next(iter(meant), None)


def _unknown_warnings(entries: Sequence[Entry], catalog: Catalog) -> Iterator[str]:
    for entry, sentence, _ in describe_unknown(entries[:_MOST_NAMED], catalog):
        yield f"Line {entry.line}: {sentence}" if entry.line else sentence
    if len(entries) > _MOST_NAMED:
        yield f"{len(entries) - _MOST_NAMED:,} more names match no card."
