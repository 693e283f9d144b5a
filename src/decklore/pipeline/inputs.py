"""The named values that the build's stages read. A stage gets only those that it lists."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from operator import attrgetter
from threading import Lock
from typing import Any

import polars as pl

from decklore.pipeline.accept.accepted import Accepted
from decklore.pipeline.stages.downloads import load_downloads
from decklore.pipeline.stages.history import DownloadHistory
from decklore.pipeline.stages.models import model_inputs, top_counts
from decklore.pipeline.stages.themes import find_themes, named_theme_cards
from decklore.pipeline.step_cache import StepRunner
from decklore.store.catalog import stored_catalog
from decklore.store.combos import load_combos
from decklore.store.folder import DataFolder


@dataclass(frozen=True)
class DerivedInput:
    """An input that is computed from others: `make` is called with the values of `inputs`."""

    make: Callable[..., object]
    inputs: tuple[str, ...]


def _without_prices(cards: pl.DataFrame) -> pl.DataFrame:
    """Drop the prices, which change every night and which few stages need."""
    return cards.drop("price_usd", "price_eur")


DERIVED_INPUTS = {
    "unpriced_cards": DerivedInput(_without_prices, ("cards",)),
    "stored_catalog": DerivedInput(stored_catalog, ("folder",)),
    "combos": DerivedInput(load_combos, ("folder",)),
    "history": DerivedInput(DownloadHistory, ("folder",)),
    "downloads": DerivedInput(load_downloads, ("folder", "rules")),
    "top_counts": DerivedInput(top_counts, ("unpriced_cards", "downloads", "runner")),
    "fractional_decks": DerivedInput(attrgetter("fractional"), ("top_counts",)),
    "themes": DerivedInput(
        find_themes, ("decks", "lists", "unpriced_cards", "fractional_decks", "downloads", "runner")
    ),
    "theme_cards": DerivedInput(named_theme_cards, ("themes", "unpriced_cards")),
    "model_inputs": DerivedInput(
        model_inputs, ("decks", "lists", "unpriced_cards", "top_counts", "runner")
    ),
}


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
