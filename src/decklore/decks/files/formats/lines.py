"""Splits one line of a text list into a count, a card name and the marks that sites add."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.archidekt import zone_of_categories
from decklore.decks.files.formats.headings import zone_of
from decklore.decks.files.formats.tokens import is_token_name, marks_token
from decklore.decks.files.listing import Entry, Zone, parse_quantity

_LONGEST_CARD_LINE = 600
_MOST_SEPARATORS = 6

_BULLET = re.compile(r"(?:[-*+•·‣▪–—>] )?(?:\[[ xX]\] )?(?:\d{1,3}[.)] )?")
_LINK = re.compile(r"\[\[([^\[\]]+)\]\]|\[([^\[\]]+)\]\(http[^ ]*\)|\[c(?:ard)?\]([^\[]+)\[/\w+\]")
_COUNT_FIRST = re.compile(
    r"""["']?(?P<count>[-−]?\d+(?:[.,]\d+)?)["']?"""
    r"""(?: ?[x×](?=\W|(?-i:[A-Z]))|(?=\W|(?-i:[A-Z][a-z]))) ?[-–,;:|]? ?"""
    r"|[x×] ?(?P<count_after_x>\d+) ",
    re.IGNORECASE,
)
_COUNT_LAST = re.compile(
    r"""(?: ?[-–,;:|] ?| )["']?(?:[x×] ?)?(\d+)[x×]?["']?$| \((?:[x×] ?)?(\d{1,2})[x×]?\)$""",
    re.IGNORECASE,
)
_COUNT_BEFORE_MARKS = re.compile(r"(?i) \(?(?:[x×] ?(\d+)|(\d+)[x×])\)?(?= [(\[<*#|–—-]|: )")
_HTML_TAG = re.compile(r"</?(?:a|b|i|em|strong|li|span|auto-card)(?: [^<>]*=[^<>]*)?>")
_SET_FIRST = re.compile(r"(?:\[[\w:#★†*+-]{0,20}\]|\(\w{2,5}\)) ?(?=\S*\w)")
_MARKS_START = re.compile(r"(?<=[^*(\[<]) ?[(\[<|]| [*#^{$€]|(?<=\w)\*\w+\*| [Ff]oil$")
_MARK = re.compile(
    r"\((?P<round>[^()]*)\)|\[(?P<square>[^\[\]]*)\]|\*(?P<star>[^*]+)\*|<[^<>]*>|\^[^^]*\^"
    r"|\{[^{}]*\}|\|[^|]*|#(?P<tag>[^#]*)|(?: -{1,2}| [–—]| //|:) (?P<remark>.*)"
)
_REMARK = re.compile(r" (?:-{1,2}|[–—]|//) |: ")
_ITALIC_NAME = re.compile(r"^(\d+x? )?([*_]|__)([^\W_][^*_]*)\2")
_LEFTOVER = re.compile(r"(?i)[\W_]*+(?:(?=\S*\d)\S++|\w{1,3}\b)?(?:[\W\d]|foil|etched|proxy)*+")
_SEPARATOR = re.compile(r"[/&+|;]+")
_CATEGORY = re.compile(r"[A-Z][a-z]|\{")


class CardLine(NamedTuple):
    name: str
    quantity: str | None = None
    known: bool = False
    zone: Zone | None = None
    """This is set if a mark on the line says where the card belongs."""
    category: str | None = None
    remark: str | None = None
    is_token: bool = False
    """This is true if the line names the printing of a token or an art card."""


def read_line(text: str, catalog: Catalog) -> CardLine:
    """Return the first reading of a line that names a card, or else its likeliest reading.

    Cards such as `+2 Mace` and `Spider-Man 2099` are why the card list has a say.
    """
    if len(text) > _LONGEST_CARD_LINE:
        return CardLine(f"{text[:60]}…", "1" if text[0].isdigit() else None)
    likeliest = None
    for count, rest in _counts(text):
        for reading in _names(rest, catalog):
            if cards_named(reading.name, catalog):
                return reading._replace(quantity=count, known=True)
            likeliest = likeliest or reading._replace(quantity=count)
    return likeliest or CardLine(text)


def cards_named(name: str, catalog: Catalog) -> list[Card]:
    """Return the card that a name stands for, or two legends if it joins their names.

    A name with very many separators is not looked up.
    """
    cards = (
        catalog.find_commanders(name) if len(_SEPARATOR.findall(name)) <= _MOST_SEPARATORS else []
    )
    return cards if len(cards) < 2 or all("Legendary" in card.supertypes for card in cards) else []


def _counts(text: str) -> Iterator[tuple[str | None, str]]:
    """Yield each way to split a line into a count and the rest, the likeliest first."""
    text = _HTML_TAG.sub("", text)
    bullet = _BULLET.match(text)
    text = _LINK.sub(lambda link: link[link.lastindex or 0], text[bullet.end() if bullet else 0 :])
    text = _ITALIC_NAME.sub(r"\1\3", text.replace("**", "").replace("`", "")).strip(",; ")
    if text.startswith('"') and text.endswith('"') and text.replace('""', "").count('"') == 2:
        text = text[1:-1]
    if first := _COUNT_FIRST.match(text):
        yield first["count"] or first["count_after_x"], text[first.end() :]
        # The X of "1 X-23, Deadly Weapon" belongs to the name.
        yield first["count"] or first["count_after_x"], text.partition(" ")[2]
        # With its count, the first of two cards would pass for a reskin of the second.
        if "/" not in text:
            yield None, text
        return
    last = _COUNT_BEFORE_MARKS.search(text) or _COUNT_LAST.search(text)
    # A bare number after a set code is a collector number.
    if last and not (last[0].strip().isdigit() and text[: last.start()].endswith((")", "]"))):
        without = (last[1] or last[2], text[: last.start()] + text[last.end() :])
        # "Pain 101" is a card, but "Naturalize x2" and "Naturalize (2)" are counted.
        if last[0].strip().isdigit() or last[0][0] == "-":
            yield None, text
        yield without
    yield None, text


def _names(text: str, catalog: Catalog) -> Iterator[CardLine]:
    """Yield each way to split text into a name and its marks, the likeliest first."""
    set_code = ""
    if leading := _SET_FIRST.match(text):
        set_code, text = leading[0].strip(), text[leading.end() :]
    start = _MARKS_START.search(text)
    end = start.start() if start else len(text)
    if start and start[0].endswith("(") and (close := text.find(")", end) + 1):
        card = catalog.find(text[:close])
        end = close if card and card.name.endswith(")") else end
    if marked := _with_marks(text[:end], set_code + text[end:], catalog):
        yield marked
    for remark in islice(_REMARK.finditer(text, 0, end), 2):
        if marked := _with_marks(text[: remark.start()], text[remark.start() :], catalog):
            yield marked
    yield CardLine(text)


def _with_marks(name: str, marks: str, catalog: Catalog) -> CardLine | None:
    """Apply the marks that follow a name, or return None if they hold more than marks.

    The extra text could be a second card, which must not get lost.
    """
    if len(leftover := _MARK.sub(" ", marks)) > 40 or not _LEFTOVER.fullmatch(leftover):
        return None
    line = CardLine(name.strip(), is_token=marks_token(marks))
    for mark in _MARK.finditer(marks):
        kind = mark.lastgroup
        text = mark[kind].strip() if kind else ""
        if kind == "square" and _CATEGORY.search(text):
            line = line._replace(category=text, zone=zone_of_categories(text) or line.zone)
        elif zone := _marked_zone(text):
            line = line._replace(zone=zone)
        elif kind == "remark" and cards_named(text.lstrip("0123456789 "), catalog):
            return None
        elif kind == "remark":
            line = line._replace(remark=text)
    return line


def strip_marks(entry: Entry, catalog: Catalog) -> None:
    """Reduce an entry from a cell or attribute, such as `Opt (XLN) 65`, to the card's name."""
    if catalog.find(entry.name):
        return
    line = read_line(f"1 {entry.name}", catalog)
    if not line.known and entry.quantity == 1 and (counted := read_line(entry.name, catalog)).known:
        line, entry.quantity = counted, parse_quantity(counted.quantity or 1, entry.line)
    if line.is_token or (not line.known and is_token_name(entry.name)):
        entry.zone, entry.doubtful = "tokens", True
    entry.name = line.name


def _marked_zone(text: str) -> Zone | None:
    """Return the zone that a mark names in plain words.

    `(CMD)` is a set, and `#Tokens` is a tag.
    """
    word = text.lstrip("! ").partition(" !")[0].lower()
    if word in ("commander", "cmdr", "companion", "cmpn", "sideboard", "maybeboard"):
        return zone_of(word)
    return "commander" if "!commander" in text.lower().split()[1:] else None
