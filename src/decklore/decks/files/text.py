"""Text lists in every dialect: lines of cards under headings, in blocks."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from decklore.cards.catalog import Catalog
from decklore.decks.files.headings import (
    format_named,
    heading_zone,
    is_doubtful,
    is_usual_heading,
    zone_of,
)
from decklore.decks.files.lines import CardLine, read_line
from decklore.decks.files.listing import Entry, Listing, Zone, parse_quantity

_COMMENT = re.compile(r"//|#")
_LABEL = re.compile(
    r"[/#*_ -]{0,6}([^\W\d][\w ()]{0,24}?)[*_ ]{0,3}(?:[:=]| [-–—] )[*_]{0,2} ?(.+)"
)
_TITLE = re.compile(r"(?i)[/# ]{0,4}(?:(?:deck ?)?name|title|deck) ?[:=] ?(.+)|(?-i:Name) (.+)")
_FORMAT = re.compile(r"(?i)\W{0,8}(?:format|deck ?type)\W{0,3}[:=](.+)")
_PROGRAM_DATA = re.compile(r"LAYOUT (?:MAIN|SIDEBOARD)|\[/?deck\]|```|sep=.$")
_DRESSED = re.compile(r"[\[=~_*<-].*[\]=~_*>-]|.*:|.*://.*|\w[\w ]*=.*")
_MOST_GUESSES = 30
_FULL = 98


@dataclass
class _Line:
    number: int
    text: str
    starts_block: bool
    card: CardLine | None = None
    """None for a heading, title or comment."""


@dataclass
class _Section:
    zone: Zone = "main"
    doubtful: bool = False
    has_groups: bool = False
    lines: list[tuple[_Line, CardLine, int]] = field(default_factory=list)
    """Each with its card and its block."""


def parse_text(texts: list[str], catalog: Catalog) -> Listing:
    lines = _lines(texts)
    for line in lines:
        line.card = _card(line.text, catalog)
    _unmask_headings(lines, catalog)

    listing = Listing()
    deck_begun = False
    for section in _sections(lines):
        entries = _entries(section, deck_begun)
        deck_begun = deck_begun or any(entry.zone == "main" for entry in entries)
        listing.entries += entries
    for line in lines:
        if line.card and line.card.remark:
            listing.skipped[line.number] = line.card.remark
        elif line.card or _PROGRAM_DATA.match(line.text):
            continue
        elif (said := _FORMAT.match(line.text)) and (format := format_named(said[1])):
            listing.format = format
        elif title := _TITLE.match(line.text):
            listing.title = title[1] or title[2]
        elif _may_have_been_meant(line.text):
            listing.skipped[line.number] = line.text
            listing.title = line.text if line is lines[0] else listing.title
    return listing


def _may_have_been_meant(text: str) -> bool:
    """`35 Lands` is a usual heading, but also what a player writes for cards still to choose."""
    return text[0].isdigit() or (bool(re.search(r"\w", text)) and not is_usual_heading(text))


def _lines(texts: list[str]) -> list[_Line]:
    filled = [
        (number, " ".join(text.split()))
        for number, text in enumerate(texts, start=1)
        if text.strip(' \t,;"\xa0')
    ]
    steps = [number - before for (before, _), (number, _) in pairwise(filled)]
    # In a double-spaced file, one blank line means nothing.
    usual_step = min(steps) if len(steps) > 3 else 1
    return [
        _Line(number, text, starts_block=step > usual_step)
        for (number, text), step in zip(filled, [len(texts) + 1, *steps], strict=False)
    ]


def _card(text: str, catalog: Catalog) -> CardLine | None:
    """The card on a line, if there may be one."""
    if _PROGRAM_DATA.match(text) or _FORMAT.match(text) or not re.search(r"[^\W\d]", text):
        return None
    label = _LABEL.fullmatch(text)
    zone = zone_of(label[1]) if label else None
    if label and zone and re.search(r"[^\W\d]", label[2]):
        return _labelled(text, zone, label[2], catalog)
    if _COMMENT.match(text):
        return None
    card = read_line(text, catalog)
    dressed = _DRESSED.fullmatch(text) and not _is_counted(text, card)
    if card.known:
        return None if dressed and is_usual_heading(text) else card
    if dressed or is_usual_heading(text) or _TITLE.match(text):
        return None
    return card if _is_counted(text, card) or not heading_zone(text) else None


def _labelled(text: str, zone: Zone, rest: str, catalog: Catalog) -> CardLine | None:
    """`SB: 1 Duress` or `Commander: Krenko, Mob Boss`; but `Deck: Goblins` is a title."""
    card = read_line(rest, catalog)
    if zone == "main":
        return card if card.known and card.quantity else None
    names_one = zone in ("commander", "companion") and ":" in text and not _COMMENT.match(text)
    is_name = not is_usual_heading(rest) and rest.lower() not in ("none", "no", "n/a")
    if card.known or (is_name and (card.quantity or names_one)):
        return card._replace(zone=card.zone or zone)
    return None


def _is_counted(text: str, card: CardLine) -> bool:
    """A number in brackets or after a colon may count the cards under a heading instead."""
    return card.quantity is not None and not re.fullmatch(r"\D+(?:\(\d+\)|[:-] ?\d+)", text)


def _unmask_headings(lines: list[_Line], catalog: Catalog) -> None:
    """Decide about lines without a count, which may be cards or a player's own headings."""
    cards = [(line, line.card) for line in lines if line.card]
    bare = [(line, card) for line, card in cards if not _is_counted(line.text, card)]
    counted_file = 2 * len(bare) <= len(cards)
    following = {line.number: after for line, after in pairwise(lines)}
    strangers = sum(not card.known for _, card in bare)
    headed = strangers > 1 or any(
        line.text.isalpha() and is_usual_heading(line.text) and not zone_of(line.text)
        for line in lines
    )
    for line, card in bare:
        after = following.get(line.number)
        heads = line.starts_block and bool(after and after.card and not after.starts_block)
        if card.zone:
            continue
        if card.known:
            heading = counted_file and heads and _names_a_group(line, after, headed)
        elif counted_file:
            among_headings = heads and (headed or line is lines[0] or card.quantity is not None)
            heading = among_headings or strangers > _MOST_GUESSES or not catalog.suggest(card.name)
        else:
            heading = _stands_out(line, card, line is lines[0], heads, catalog)
        if heading or line.text.endswith(":"):
            line.card = None
    if counted_file and cards and cards[0][0] is lines[0] and _is_title(cards, catalog):
        lines[0].card = None


def _names_a_group(line: _Line, after: _Line | None, headed: bool) -> bool:
    """`Counterspell`, `Burn` and `Sacrifice` are cards, and also what players call groups."""
    category = after.card.category if after and after.card else None
    if zone_of(line.text) or (category and category.startswith(line.text)):
        return True
    return bool(re.fullmatch(r"\w+ \(\d+\)", line.text)) or (headed and line.text.isalpha())


def _stands_out(line: _Line, card: CardLine, first: bool, heads: bool, catalog: Catalog) -> bool:
    """In a list of bare names, whether an unknown one is a title or heading, not a slip."""
    if heads and card.quantity:
        return True
    return first and not catalog.suggest(card.name)


def _is_title(cards: list[tuple[_Line, CardLine]], catalog: Catalog) -> bool:
    """A first line such as `2025 league deck`, or the bare name of a commander listed below."""
    first = cards[0][1]
    if not first.known:
        return len(first.quantity or "") == 4 and str(first.quantity).startswith("20")
    named = catalog.find(first.name)
    return (
        first.quantity is None
        and not first.zone
        and named is not None
        and named.can_lead
        and any(catalog.find(card.name) == named for _, card in cards[1:])
    )


def _sections(lines: list[_Line]) -> list[_Section]:
    sections, block, size = [_Section()], 0, 0
    for line in lines:
        block += line.starts_block or not line.card
        current = sections[-1]
        if line.card:
            current.lines.append((line, line.card, block))
            if current.zone in ("main", "commander"):
                size += parse_quantity(line.card.quantity or 1, line.number)
        elif zone := heading_zone(line.text):
            sections.append(_Section(zone, is_doubtful(line.text)))
        elif _returns_to_deck(line, current, size):
            sections.append(_Section())
        elif not current.lines:
            current.has_groups = True
    return sections


def _returns_to_deck(heading: _Line, section: _Section, size: int) -> bool:
    """A sideboard can have groups and comments of its own, and nothing follows a full deck."""
    usual = is_usual_heading(heading.text)
    if section.zone in ("commander", "companion"):
        return usual or bool(section.lines)
    if section.zone == "main" or section.has_groups:
        return False
    if not section.lines:
        return heading.starts_block and size < _FULL
    return section.doubtful or ((usual or heading.starts_block) and size < _FULL)


def _entries(section: _Section, deck_begun: bool) -> list[Entry]:
    entries = [
        Entry(
            card.name,
            parse_quantity(card.quantity or 1, line.number),
            section.zone,
            line.number,
            block,
        )
        for line, card, block in section.lines
    ]
    if section.zone in ("commander", "companion"):
        ends_at_gap = sum(entry.quantity for entry in entries) > 2
    else:
        ends_at_gap = not deck_begun
    for entry, (_, card, _) in zip(entries, section.lines, strict=True):
        # Some programs head the commander or sideboard, and then not the deck.
        if ends_at_gap and entry.block != entries[0].block:
            entry.zone = "main"
        if card.zone or (card.category and section.doubtful):
            entry.zone = card.zone or "main"
        else:
            entry.doubtful = section.doubtful and entry.zone != "main"
    return entries
