"""Defines `Listing`, which holds the names, quantities and zones in a file of any format."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from decklore.decks.record import MAX_QUANTITY, Format
from decklore.errors import InputError

MAX_LINE_LENGTH = 10_000
MTGO_COMMANDER_ANNOTATION = "16777728"

Zone = Literal[
    "main", "commander", "companion", "sideboard", "maybeboard", "tokens", "extras", "notes"
]

# Three decimals are refused: 1,000 and 1.000 may be one or a thousand.
_NUMBER = re.compile(r"(?i)[x×]? ?\+?(\d{1,20}(?:[.,]\d\d?)?(?:e\+\d\d)?) ?[x×]?")


class FormatError(InputError):
    """This reports a fault in a file's content. The caller adds the file's name with `located`."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line

    def located(self, label: str) -> "FormatError":
        return type(self)(f"{label}, line {self.line}: {self}" if self.line else f"{label}: {self}")


class NotADeckError(FormatError):
    """The file is of another kind altogether, so an import of its folder passes over it."""


class Group(NamedTuple):
    """A group is a run of cards in a text, up to the next heading or remark."""

    first_line: int = 0
    is_usual: bool = True
    """This is true if the group has no heading, or one such as `Lands` that is part of a deck."""
    is_counted: bool = True
    """This is true if most of the group's lines give a quantity."""
    is_in_decklist: bool = False
    """This is true if the group is within a Markdown section such as `## Decklist`."""


@dataclass
class Entry:
    name: str
    """This is the name as the file spells it, without printing marks."""
    quantity: int = 1
    zone: Zone = "main"
    line: int | None = None
    block: int = 0
    """Entries with no blank line or heading between them share a block."""
    doubtful: bool = False
    """This is true under a heading such as `Tokens`, which may also name a part of the deck."""
    group: Group = field(default_factory=Group)
    owned: int | None = None
    """This counts the copies that the player owns, if a table gives that apart from the quantity.
    """
    marks: str = field(default="", compare=False)
    """This is a table row's printing and category as a text list gives them: `(C21) 7 [Ramp]`."""


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    title: str = ""
    skipped: dict[int, str] = field(default_factory=dict)
    """This maps line numbers to text that was taken for neither a card nor a usual heading."""
    notes: list[str] = field(default_factory=list)
    format: Format | None = None
    has_several_decks: bool = False
    """This is true for a table whose columns divide its rows among several decks."""


class RawNames(NamedTuple):
    """These are the fields of a `RawDeck` that name cards."""

    commanders: list[str]
    companion: str | None
    cards: dict[str, int | None]


def raw_names(entries: Iterable[Entry]) -> RawNames:
    commanders: list[str] = []
    companion = None
    cards: Counter[str] = Counter()
    for entry in entries:
        if entry.zone == "main" and entry.quantity:
            cards[entry.name] = parse_quantity(cards[entry.name] + entry.quantity, entry.line)
        elif entry.zone == "commander":
            commanders.append(entry.name)
        elif entry.zone == "companion":
            companion = companion or entry.name
    return RawNames(commanders, companion, dict(cards))


def parse_quantity(value: object, line: int | None = None) -> int:
    written = _NUMBER.fullmatch(str(value).strip())
    number = float(written[1].replace(",", ".")) if written else -1.0
    if not (0 <= number <= MAX_QUANTITY and number.is_integer()):
        raise FormatError(
            f"{str(value)[:30]!r} is not a quantity. Write a whole number up to {MAX_QUANTITY:,}.",
            line,
        )
    return int(number)


def where(rows: Sequence[Entry]) -> str:
    return f" ({text})" if (text := line_ranges([row.line for row in rows if row.line])) else ""


def line_ranges(lines: Sequence[int]) -> str:
    """Describe line numbers for a message, as in `line 3` or `lines 3, 7-9`."""
    present = set(lines)
    starts = sorted(line for line in present if line - 1 not in present)
    ends = sorted(line for line in present if line + 1 not in present)
    ranges = [f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)]
    return f"{'lines' if len(present) > 1 else 'line'} {', '.join(ranges)}" if present else ""
