"""Renders decks as TappedOut's pages, with only the parts that the crawler reads."""

import re
from collections.abc import Iterable
from datetime import date
from html import escape

from decklore.decks.record import RawDeck
from decklore.demo.deck_builder import LAST_DAY
from decklore.words import counted

_DAYS_IN = {"year": 365, "month": 30, "week": 7, "day": 1}


def slug(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.lower().replace("'", "")))


def page(title: str, body: str, description: str = "") -> str:
    return (
        f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta name="Description" content="{escape(description)}" /></head>'
        f"<body>{body}</body></html>"
    )


def listing_page(decks: Iterable[RawDeck]) -> str:
    rows = "".join(
        '<div class="contents"><div class="deck-wide-chart"></div>'
        f'<div><h3 class="name deck-wide-header"><a href="/mtg-decks/{deck.source_id}/">'
        f"{escape(' + '.join(deck.commanders))}</a></h3></div>"
        f"<div><h5>Updated {_age(deck.updated or LAST_DAY)} ago.</h5></div></div>"
        for deck in decks
    )
    return page("MTG Deck Search", rows)


def _age(day: date) -> str:
    days = (LAST_DAY - day).days
    for unit, length in _DAYS_IN.items():
        if (count := days // length) > 0:
            return counted(count, unit)
    return "1 hour"


def deck_page(deck: RawDeck) -> str:
    title = " + ".join(deck.commanders)
    lines = ["About", f"Name {title}", "", "Commander"]
    lines += [f"1x {name} (OLD) 1" for name in deck.commanders]
    lines += ["", "Deck", *(f"{count}x {name} (OLD) 1" for name, count in deck.cards.items())]
    export = escape("\n".join(lines), quote=False)
    body = (
        '<a class="btn btn-success btn-xs" href="/mtg-deck-builder/edh/">Commander / EDH*</a>'
        f'<textarea id="mtga-textarea">{export}\n</textarea>'
    )
    return page(title, body, f"Updated {deck.updated:%b %d, %Y} by nobody. An invented deck.")
