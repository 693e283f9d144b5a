"""The deck page's goldfish curves. They take a while, so the page asks for them afterwards."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import msgspec
from msgspec import Struct

from decklore.cards.catalog import Catalog
from decklore.corpus.arguments import count_cards, find_commanders
from decklore.corpus.formats import parse_format
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.goldfish.compare import plan_gain
from decklore.site.templating import Templates

PATH = "deck-goldfish.html"


class GoldfishQuestion(Struct):
    """A deck before and after its swaps, as the copies of each card by name."""

    format: str
    commanders: list[str]
    companion: str | None
    before: dict[str, int]
    after: dict[str, int]


class Chart(NamedTuple):
    title: str
    before: list[float]
    after: list[float]
    turn: int
    """The turn whose values are written out."""
    top: float
    number_format: str


class GoldfishCurves:
    """Finds a question's cards at once, so that `render` can run without holding the build."""

    def __init__(self, question: bytes, catalog: Catalog, templates: Templates) -> None:
        try:
            asked = msgspec.json.decode(question, type=GoldfishQuestion)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError("The request for goldfish games was damaged.") from error
        self._format, self._templates = parse_format(asked.format), templates
        self._before = Deck(
            commanders=find_commanders(catalog, asked.commanders),
            cards=count_cards(catalog, asked.before),
            companion=catalog.require(asked.companion) if asked.companion else None,
        )
        self._after = replace(self._before, cards=count_cards(catalog, asked.after))

    def render(self) -> str:
        gain, charts = plan_gain(self._before, self._after, self._format), []
        if gain:
            charts = [
                Chart(f"{one.commander} is cast", one.before, one.after, one.turn, 1, "{:.0%}")
                for one in gain.commanders
            ]
            before, after = gain.mana_before, gain.mana_after
            top = 2 * max(1, ceil(max(*before, *after) / 2))
            charts.append(Chart("Mana available", before, after, len(before), top, "{:.1f}"))
        return self._templates.render(
            "deck_goldfish.html",
            PATH,
            gain=gain,
            charts=charts,
            has_swaps=self._before != self._after,
        )
