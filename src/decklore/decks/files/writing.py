"""Writes a deck as a file that deck sites and clients can import."""

import csv
import io
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path

from decklore.cards.card import Card
from decklore.decks.files.listing import MTGO_COMMANDER_ANNOTATION, Zone
from decklore.decks.rules import Deck
from decklore.files import write_whole
from decklore.words import counted

_NAMED_BY_BOTH_HALVES = ("split", "aftermath")


def write_deck(deck: Deck, path: Path) -> list[str]:
    """Write the deck, and return notes on anything that may keep the file from being imported.

    The name's ending gives the layout: `.csv`, `.dek`, `.mtgo.txt`, or else `deck_text`.
    """
    layouts = {".csv": _table, ".dek": _mtgo_xml, ".mtgo.txt": _mtgo_text}
    name = path.name.lower()
    layout = next((layouts[ending] for ending in layouts if name.endswith(ending)), deck_text)
    write_whole(path, layout(deck).encode())
    unnumbered = [card.name for _, card, _ in _rows(deck) if not card.mtgo_id]
    if layout is not _mtgo_xml or not unnumbered:
        return []
    return [
        f"{path.name} has no CatID for {counted(len(unnumbered), 'card')}, such as "
        f"{unnumbered[0]}: the card list gives none. Magic Online may crash on such a file, "
        f"so write {path.stem}.mtgo.txt instead."
    ]


def deck_text(deck: Deck) -> str:
    """Return a deck as a text list.

    The commander comes last, as Magic Online expects, and under the heading that Arena expects.
    """
    lines: dict[Zone, list[str]] = {}
    for zone, card, copies in _rows(deck):
        lines.setdefault(zone, []).append(card_line(card, copies))
    return zones_text({zone: "\n".join(own) for zone, own in lines.items()})


def zones_text(zones: Mapping[Zone, str]) -> str:
    """Put the lines of each zone of a text list under their heading."""
    headings: dict[Zone, str] = {"main": "", "companion": "Companion\n", "commander": "Commander\n"}
    return "\n".join(f"{headings[zone]}{zones[zone]}\n" for zone in headings if zones.get(zone))


def card_line(card: Card, copies: int) -> str:
    return f"{copies} {_name(card, ' // ')}"


def _mtgo_text(deck: Deck) -> str:
    main, side = "", ""
    for zone, card, copies in _rows(deck):
        line = f"{copies} {_name(card, '/')}\n"
        main, side = (main + line, side) if zone == "main" else (main, side + line)
    return f"{main}\n{side}"


def _mtgo_xml(deck: Deck) -> str:
    cards = "".join(
        f'  <Cards {_catalogue_number(card)}Quantity="{copies}" '
        f'Sideboard="{str(zone != "main").lower()}" '
        f'Name="{escape(_name(card, "/"))}" '
        f'Annotation="{0 if zone == "main" else MTGO_COMMANDER_ANNOTATION}" />\n'
        for zone, card, copies in _rows(deck)
    )
    return f'<?xml version="1.0" encoding="utf-8"?>\n<Deck>\n{cards}</Deck>\n'


def _catalogue_number(card: Card) -> str:
    return f'CatID="{escape(card.mtgo_id)}" ' if card.mtgo_id else ""


def _table(deck: Deck) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["Quantity", "Name", "Board"])
    writer.writerows((copies, card.name, zone) for zone, card, copies in _rows(deck))
    return text.getvalue()


def _rows(deck: Deck) -> Iterator[tuple[Zone, Card, int]]:
    for card in sorted(deck.cards, key=lambda card: card.name):
        if copies := deck.cards[card] - (card in deck.commanders):
            yield "main", card, copies
    # Where nothing else tells them apart, a commander that could be a companion comes first.
    for card in deck.commanders:
        yield "commander", card, 1
    if deck.companion:
        yield "companion", deck.companion, 1


def _name(card: Card, separator: str) -> str:
    """Name a card as Arena and Magic Online do: by its front, or both halves if it is split."""
    is_split = card.layout in _NAMED_BY_BOTH_HALVES
    return card.name.replace(" // ", separator) if is_split else card.front_name
