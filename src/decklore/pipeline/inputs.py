"""The named values that the build's stages read. A stage gets only those that it lists."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from operator import attrgetter
from threading import Lock
from typing import Any

import polars as pl

from decklore.pipeline.accept.accepted import Accepted
from decklore.pipeline.stages.downloads import (
    all_downloads,
    load_combo_tables,
    load_edhrec,
    load_tags,
)
from decklore.pipeline.stages.history import DownloadHistory
from decklore.pipeline.stages.models import model_inputs, top_counts
from decklore.pipeline.stages.themes import find_themes, named_theme_cards
from decklore.pipeline.step_cache import StepRunner
from decklore.sources import SOURCES
from decklore.store.card_data import load_printings
from decklore.store.catalog import stored_catalog
from decklore.store.combos import load_combos
from decklore.store.folder import DataFolder
from decklore.store.published.data_package import DECK_SOURCES
from decklore.store.refreshes import read_refreshes


@dataclass(frozen=True)
class DerivedInput:
    """An input that is computed from others: `make` is called with the values of `inputs`."""

    make: Callable[..., object]
    inputs: tuple[str, ...]
    sources: tuple[str, ...] | None = None
    """The publishers whose files it reads in `folder`. Without this, it may read anyone's."""


def _without_prices(cards: pl.DataFrame) -> pl.DataFrame:
    """Drop the prices, which change every night and which few stages need."""
    return cards.drop("price_usd", "price_eur")


DERIVED_INPUTS = {
    "unpriced_cards": DerivedInput(_without_prices, ("cards",)),
    "stored_catalog": DerivedInput(stored_catalog, ("folder",), sources=("mtgjson",)),
    "printings": DerivedInput(load_printings, ("folder", "rules"), sources=("mtgjson",)),
    "combos": DerivedInput(load_combos, ("folder",), sources=("spellbook",)),
    "refresh_log": DerivedInput(read_refreshes, ("folder",), sources=()),
    "mtgjson_history": DerivedInput(DownloadHistory, ("folder",), sources=("mtgjson",)),
    "edhrec_history": DerivedInput(DownloadHistory, ("folder",), sources=("edhrec",)),
    "edhrec": DerivedInput(load_edhrec, ("folder", "rules"), sources=("edhrec",)),
    "tags": DerivedInput(load_tags, ("folder", "rules"), sources=("scryfall",)),
    "combo_tables": DerivedInput(load_combo_tables, ("folder", "rules"), sources=("spellbook",)),
    "downloads": DerivedInput(all_downloads, ("edhrec", "tags", "combo_tables")),
    "top_counts": DerivedInput(top_counts, ("unpriced_cards", "edhrec", "runner")),
    "fractional_decks": DerivedInput(attrgetter("fractional"), ("top_counts",)),
    "themes": DerivedInput(
        find_themes, ("decks", "lists", "unpriced_cards", "fractional_decks", "downloads", "runner")
    ),
    "theme_cards": DerivedInput(named_theme_cards, ("themes", "unpriced_cards")),
    "model_inputs": DerivedInput(
        model_inputs, ("decks", "lists", "unpriced_cards", "top_counts", "runner")
    ),
}


def sources_of(inputs: Iterable[str]) -> set[str]:
    """Return the publishers whose data is behind these inputs, and `DECK_SOURCES` if decks are."""
    sources: set[str] = set()
    for name in inputs:
        derived = DERIVED_INPUTS.get(name)
        if derived and derived.sources is not None:
            sources |= {*derived.sources, *sources_of(set(derived.inputs) - {"folder"})}
        elif derived:
            sources |= sources_of(derived.inputs)
        elif name == "folder":
            sources |= {*SOURCES, DECK_SOURCES}
        elif name in ("catalog", "rules", "cards"):
            sources.add("mtgjson")
        elif name != "runner":
            # The other fields of `Accepted` are decks, with their names resolved by the card list.
            sources |= {"mtgjson", DECK_SOURCES}
    return sources


class BuildInputs:
    """The inputs of one build: `folder`, `runner`, each field of `Accepted`, and `DERIVED_INPUTS`.

    A derived input is computed once, by the first stage that asks for it. Meanwhile, stages that do
    not need it go on. `runner` only runs steps, and has no effect on any table.
    """

    def __init__(self, folder: DataFolder, accepted: Accepted, runner: StepRunner) -> None:
        self._values = {field.name: getattr(accepted, field.name) for field in fields(accepted)}
        self._values |= {"folder": folder, "runner": runner}
        self._locks = {name: Lock() for name in DERIVED_INPUTS}

    def __getitem__(self, name: str) -> Any:
        if derived := DERIVED_INPUTS.get(name):
            with self._locks[name]:
                if name not in self._values:
                    self._values[name] = derived.make(*(self[each] for each in derived.inputs))
        return self._values[name]
