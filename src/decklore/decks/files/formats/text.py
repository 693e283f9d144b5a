"""Reads text lists in any dialect: lines of cards, in blocks and under headings."""

import re
from dataclasses import dataclass, field
from itertools import groupby

from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.headings import (
    format_named,
    heading_zone,
    heads_notes,
    is_doubtful,
    is_usual_heading,
)
from decklore.decks.files.formats.lines import CardLine
from decklore.decks.files.formats.markdown import heading_level
from decklore.decks.files.formats.prose import FORMAT, PROGRAM_DATA, TITLE, Line, read_lines
from decklore.decks.files.listing import Entry, Group, Listing, Zone, parse_quantity

_FULL_LIBRARY = 98
_MOST_WORDS_IN_A_HEADING = 5
_WITH_COUNT = re.compile(r"\(\d+(?: cards)?\)\W*$")


@dataclass
class _Section:
    zone: Zone = "main"
    doubtful: bool = False
    level: int = 0
    """This is the level of the section's Markdown heading, or 0 if it has none."""
    has_groups: bool = False
    lines: list[tuple[Line, CardLine, int]] = field(default_factory=list)
    """Each line comes with its card and the number of its block."""


def parse_text(texts: list[str], catalog: Catalog) -> Listing:
    lines = read_lines(texts, catalog)
    sections, groups = _sections(lines), _groups(lines)
    listing = Listing()
    deck_begun = False
    for section in sections:
        entries = _entries(section, groups, deck_begun)
        deck_begun = deck_begun or any(entry.zone == "main" for entry in entries)
        listing.entries += entries
    for line in lines:
        if line.card and line.card.remark:
            listing.skipped[line.number] = line.card.remark
        elif line.card or PROGRAM_DATA.match(line.text):
            continue
        elif (said := FORMAT.match(line.text)) and (format := format_named(said[1])):
            listing.format = format
        elif title := TITLE.match(line.text):
            listing.title = title[1] or title[2]
        elif _is_worth_a_note(line.text):
            listing.skipped[line.number] = line.text
            listing.title = line.text if line is lines[0] else listing.title
    return listing


def _is_worth_a_note(text: str) -> bool:
    """Return whether to tell the player that a line was skipped.

    Usual headings are not reported, except for one like `35 Lands`, which may stand for cards that
    are still to be chosen.
    """
    return text[0].isdigit() or (bool(re.search(r"\w", text)) and not is_usual_heading(text))


def _groups(lines: list[Line]) -> dict[int, Group]:
    """Map the number of each line that lists a card to the group that it belongs to."""
    groups: dict[int, Group] = {}
    is_usual, decklist_level = True, 0
    for is_card, run in groupby(lines, lambda line: line.card is not None):
        members = list(run)
        if is_card:
            is_counted = 2 * sum(line.is_counted for line in members) >= len(members)
            group = Group(members[0].number, is_usual, is_counted, decklist_level > 0)
            groups |= {line.number: group for line in members}
        elif headings := [line for line in members if _may_head(line) and line is not lines[0]]:
            last = headings[-1].text
            is_usual = is_usual_heading(last) or bool(_WITH_COUNT.search(last))
            for line in headings:
                level = heading_level(line.text)
                if level and (not decklist_level or level <= decklist_level):
                    decklist_level = level if heading_zone(line.text) == "main" else 0
    return groups


def _may_head(line: Line) -> bool:
    return (
        not line.is_prose and not PROGRAM_DATA.match(line.text) and any(map(str.isalpha, line.text))
    )


def _sections(lines: list[Line]) -> list[_Section]:
    sections, block, size = [_Section()], 0, 0
    for line, after in zip(lines, [*lines[1:], None], strict=False):
        block += int(line.starts_block or not line.card)
        current, level = sections[-1], heading_level(line.text)
        if current.zone == "notes" and _ends_notes(line, after, current, size):
            sections.append(current := _Section())
        if current.zone == "notes" and line.card and not line.card.known:
            line.card = None
        elif line.card:
            current.lines.append((line, line.card, block))
            if current.zone in ("main", "commander"):
                size += parse_quantity(line.card.quantity or 1, line.number)
        elif not _may_head(line):
            continue
        elif zone := heading_zone(line.text):
            sections.append(_Section(zone, is_doubtful(line.text), level))
        elif current.zone == "notes" or _is_subheading(level, current):
            continue
        elif _starts_notes(line, is_title=level == 1 and not size):
            sections.append(_Section("notes", level=level))
        elif _returns_to_deck(line, current, size):
            sections.append(_Section())
        elif not current.lines:
            current.has_groups = True
    return sections


def _is_subheading(level: int, section: _Section) -> bool:
    return level > section.level > 0 and section.zone not in ("main", "commander", "companion")


def _starts_notes(line: Line, is_title: bool) -> bool:
    """Return whether a line heads a section of notes. `Notes: keep two lands` is only a remark."""
    if is_title or not heads_notes(line.text):
        return False
    is_short = len(line.text.split()) <= _MOST_WORDS_IN_A_HEADING
    return bool(heading_level(line.text)) or (is_short and not re.search(r"[:=]\W*\w", line.text))


def _ends_notes(line: Line, after: Line | None, notes: _Section, size: int) -> bool:
    """Return whether a line ends a section of notes.

    In Markdown, a heading of the same or a higher level does. Otherwise the notes end where an
    unfinished list goes on.
    """
    if notes.level:
        return 0 < heading_level(line.text) <= notes.level
    if line.card or line.is_prose or not line.starts_block or size >= _FULL_LIBRARY:
        return False
    return is_usual_heading(line.text) or bool(after and after.is_counted)


def _returns_to_deck(heading: Line, section: _Section, size: int) -> bool:
    """Return whether a heading ends a section outside the deck, or is only a subheading in it."""
    usual = is_usual_heading(heading.text)
    if section.zone in ("commander", "companion"):
        return usual or bool(section.lines) or 1 < heading_level(heading.text) <= section.level
    if section.zone != "main" and 1 < heading_level(heading.text) <= section.level:
        return True
    if section.zone == "main" or section.has_groups:
        return False
    if not section.lines:
        return heading.starts_block and size < _FULL_LIBRARY
    return section.doubtful or ((usual or heading.starts_block) and size < _FULL_LIBRARY)


def _entries(section: _Section, groups: dict[int, Group], deck_begun: bool) -> list[Entry]:
    entries = [
        Entry(
            card.name,
            parse_quantity(card.quantity or 1, line.number),
            section.zone,
            line.number,
            block,
            group=groups.get(line.number, Group()),
        )
        for line, card, block in section.lines
    ]
    if section.zone in ("commander", "companion"):
        ends_at_gap = sum(entry.quantity for entry in entries) > 2
    else:
        ends_at_gap = not deck_begun and section.zone != "notes" and not section.level
    for entry, (_, card, _) in zip(entries, section.lines, strict=True):
        # Some programs head the commander or sideboard, and then not the deck.
        if ends_at_gap and entry.block != entries[0].block:
            entry.zone = "main"
        if card.is_token and entry.zone == "main":
            entry.zone, entry.doubtful = "tokens", True
        elif section.zone == "notes" and card.zone != "commander":
            continue
        elif card.zone or (card.category and section.doubtful):
            entry.zone = card.zone or "main"
        else:
            entry.doubtful = section.doubtful and entry.zone != "main"
    return entries
