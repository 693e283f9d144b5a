"""Tells the lines of a text that list cards from its titles, headings and sentences."""

import html
import re
from dataclasses import dataclass
from itertools import groupby, pairwise

from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.headings import (
    heading_zone,
    heads_notes,
    is_usual_heading,
    zone_of,
)
from decklore.decks.files.formats.lines import CardLine, read_line
from decklore.decks.files.formats.markdown import is_markdown, table_rows
from decklore.decks.files.listing import Zone

_COMMENT = re.compile(r"//|#")
_LABEL = re.compile(
    r"[/#*_ -]{0,6}([^\W\d][\w ()]{0,24}?)[*_ ]{0,3}(?:[:=]| [-–—] )[*_]{0,2} ?(.+)"
)
TITLE = re.compile(r"(?i)[/# ]{0,4}(?:(?:deck ?)?name|title|deck) ?[:=] ?(.+)|(?-i:Name) (.+)")
FORMAT = re.compile(r"(?i)\W{0,8}(?:format|deck ?type)\W{0,3}[:=](.+)")
PROGRAM_DATA = re.compile(r"LAYOUT (?:MAIN|SIDEBOARD)|\[/?deck\]|```|sep=.$")
_DECORATED = re.compile(r"[\[=~_*<-].*[\]=~_*>-]|.*:|.*://.*|\w[\w ]*=.*")
_UNDERLINE = re.compile(r"[=-]{3,}")
_MOST_GUESSES = 30
_ENTITY = re.compile(r"&#?\w{1,10};")
_LOWER_CASE_WORD = re.compile(r"(?<![\w'’-])(?!(?:of|the|an?|and|to|in|for|from|on)\b)[a-z]+")
_MOST_WORDS_IN_A_NAME = 9
_MOST_WORDS_IN_A_TYPO = 5


@dataclass
class Line:
    number: int
    text: str
    starts_block: bool
    card: CardLine | None = None
    """This is none for a heading, title or comment."""
    is_prose: bool = False
    """This is true for a sentence or a table's row, which is never taken for a heading."""

    @property
    def is_counted(self) -> bool:
        return self.card is not None and _is_counted(self.text, self.card)


def read_lines(texts: list[str], catalog: Catalog) -> list[Line]:
    """Return each line that is not blank, with its card if it lists one."""
    lines, is_document = _lines(texts), is_markdown(texts)
    in_tables = table_rows(texts, catalog) if is_document else {}
    for line in lines:
        card = in_tables[line.number] if line.number in in_tables else _card(line.text, catalog)
        if card and not card.known and _is_sentence(card, catalog):
            line.is_prose = not heads_notes(line.text) or not line.starts_block
        else:
            line.card, line.is_prose = card, not card and line.number in in_tables
    if is_document:
        _find_remarks(lines, catalog)
    _find_headings(lines, catalog)
    return lines


def _lines(texts: list[str]) -> list[Line]:
    filled = [
        (number, " ".join(_ENTITY.sub(lambda found: html.unescape(found[0]), text).split()))
        for number, text in enumerate(texts, start=1)
        if text.strip(' \t,;"\xa0')
    ]
    steps = [number - before for (before, _), (number, _) in pairwise(filled)]
    # In a double-spaced file, one blank line means nothing.
    usual_step = min(steps) if len(steps) > 3 else 1
    return [
        Line(number, text, starts_block=step > usual_step)
        for (number, text), step in zip(filled, [len(texts) + 1, *steps], strict=False)
    ]


def _card(text: str, catalog: Catalog) -> CardLine | None:
    """Return the card that a line may list, or None if the line is clearly something else."""
    if PROGRAM_DATA.match(text) or FORMAT.match(text) or not re.search(r"[^\W\d]", text):
        return None
    label = _LABEL.fullmatch(text)
    zone = zone_of(label[1]) if label else None
    if label and zone and re.search(r"[^\W\d]", label[2]):
        return _labelled(text, zone, label[2], catalog)
    if _COMMENT.match(text):
        return None
    card = read_line(text, catalog)
    decorated = _DECORATED.fullmatch(text) and not _is_counted(text, card)
    if card.known:
        return None if decorated and is_usual_heading(text) else card
    if decorated or is_usual_heading(text) or TITLE.match(text):
        return None
    return card if _is_counted(text, card) or not heading_zone(text) else None


def _labelled(text: str, zone: Zone, rest: str, catalog: Catalog) -> CardLine | None:
    """Read the card after a label, as in `SB: 1 Duress`. `Deck: Goblins` is a title instead."""
    card = read_line(rest, catalog)
    if zone == "main":
        return card if card.known and card.quantity else None
    names_one = zone in ("commander", "companion") and ":" in text and not _COMMENT.match(text)
    is_name = not is_usual_heading(rest) and rest.lower() not in ("none", "no", "n/a")
    if card.known or (is_name and (card.quantity or names_one)):
        return card._replace(zone=card.zone or zone)
    return None


def _is_counted(text: str, card: CardLine) -> bool:
    """Return whether a line gives a quantity.

    The number in `Ramp (10)` or `Ramp: 10` is not one.
    """
    return card.quantity is not None and not re.fullmatch(r"\D+(?:\(\d+\)|[:-] ?\d+)", text)


def _is_sentence(unknown: CardLine, catalog: Catalog) -> bool:
    """Return whether an unknown name has too many words, or lower-case words, for a card."""
    words = len(unknown.name.split())
    if unknown.zone or unknown.quantity == "1":
        return words > _MOST_WORDS_IN_A_NAME and unknown.name.endswith((".", "…"))
    if words > _MOST_WORDS_IN_A_TYPO:
        return words > _MOST_WORDS_IN_A_NAME or len(_LOWER_CASE_WORD.findall(unknown.name)) > 1
    return len(_LOWER_CASE_WORD.findall(unknown.name)) > 1 and not catalog.suggest(unknown.name)


def _find_remarks(lines: list[Line], catalog: Catalog) -> None:
    """Mark unknown names in Markdown as remarks, unless they stand among cards or resemble one."""
    guesses = 0
    for _, run in groupby(lines, lambda line: line.card is None):
        cards = [(line, line.card) for line in run if line.card]
        is_list = 2 * sum(card.known or card.quantity == "1" for _, card in cards) >= len(cards)
        for line, card in cards:
            if card.known or card.zone or card.quantity == "1":
                continue
            if not is_list or ":" in card.name or _LOWER_CASE_WORD.search(card.name):
                guesses += 1
                if guesses > _MOST_GUESSES or not catalog.suggest(card.name):
                    line.card, line.is_prose = None, not line.starts_block


def _find_headings(lines: list[Line], catalog: Catalog) -> None:
    """Decide whether each line without a count is a card or a heading that the player made up."""
    cards = [(line, line.card) for line in lines if line.card]
    bare = [(line, card) for line, card in cards if not _is_counted(line.text, card)]
    counted_file = 2 * len(bare) <= len(cards)
    following = {line.number: after for line, after in pairwise(lines)}
    unknown_count = sum(not card.known for _, card in bare)
    headed = unknown_count > 1 or any(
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
            heading = (
                among_headings or unknown_count > _MOST_GUESSES or not catalog.suggest(card.name)
            )
        else:
            heading = _is_heading_among_names(line, card, line is lines[0], heads, catalog)
        is_underlined = after and not after.starts_block and _UNDERLINE.fullmatch(after.text)
        if heading or line.text.endswith(":") or (is_underlined and not card.known):
            line.card = None
    if counted_file and cards and cards[0][0] is lines[0] and _is_title(cards, catalog):
        lines[0].card = None


def _names_a_group(line: Line, after: Line | None, headed: bool) -> bool:
    """Return whether a card's name, such as `Counterspell` or `Burn`, is used here as a heading."""
    category = after.card.category if after and after.card else None
    if zone_of(line.text) or (category and category.startswith(line.text)):
        return True
    return bool(re.fullmatch(r"\w+ \(\d+\)", line.text)) or (headed and line.text.isalpha())


def _is_heading_among_names(
    line: Line, card: CardLine, first: bool, heads: bool, catalog: Catalog
) -> bool:
    """Return whether an unknown name in a list without counts is a heading, and not a typo."""
    if heads and (card.quantity or heads_notes(line.text)):
        return True
    return first and not catalog.suggest(card.name)


def _is_title(cards: list[tuple[Line, CardLine]], catalog: Catalog) -> bool:
    """Return whether the first line is a title that only looks like a card.

    Examples are `2025 league deck`, and the bare name of a commander that is listed again below.
    """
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
