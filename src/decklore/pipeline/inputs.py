"""The named values that the build's stages read. A stage gets only those that it lists."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import partial
from operator import attrgetter
from secrets import token_bytes
from threading import Lock
from typing import Any, get_type_hints

import polars as pl

from decklore.cards.catalog import Catalog
from decklore.pipeline.accept.accepted import Accepted
from decklore.pipeline.stages.downloads import (
    edhrec_commanders,
    load_combo_tables,
    load_edhrec,
    load_tags,
    snapshot_version,
)
from decklore.pipeline.stages.history import DownloadHistory
from decklore.pipeline.stages.models import model_inputs, partners, ranking, substitutes, top_counts
from decklore.pipeline.stages.profiles import edhrec_tables, profile_cards
from decklore.pipeline.stages.themes import find_themes, named_theme_cards
from decklore.pipeline.step_cache import StepRunner, digest
from decklore.pipeline.subset import subset_of
from decklore.sources import SOURCES
from decklore.store.card_data import load_printings
from decklore.store.catalog import stored_catalog
from decklore.store.combos import load_combos
from decklore.store.downloads.download import Download
from decklore.store.downloads.edhrec import COUNTS
from decklore.store.downloads.mtgjson import CARDS, PRICES
from decklore.store.downloads.scryfall import TAGS
from decklore.store.downloads.spellbook import VARIANTS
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
    files: Callable[[DataFolder], object] | None = None
    """Identifies the files that it reads in `folder`, so that its version costs no reading."""
    is_hashed: bool = False
    """Whether its version is a hash of its value, which changes less often than its inputs do."""
    is_cached: bool = False
    """Whether its value is kept for the next build, which then need not make its inputs."""


def _without_prices(cards: pl.DataFrame) -> pl.DataFrame:
    """Drop the prices, which change every night and which few stages need."""
    return cards.drop("price_usd", "price_eur")


def _cached(make: Callable[..., object], *inputs: str) -> DerivedInput:
    return DerivedInput(make, inputs, is_cached=True)


def _download(download: Download, load: Callable[[DataFolder, Catalog], object]) -> DerivedInput:
    files = partial(snapshot_version, download=download)
    return DerivedInput(load, ("folder", "rules"), (download.source,), files)


def _history(
    download: Download, version: Callable[[DownloadHistory], object] = DownloadHistory.version
) -> DerivedInput:
    make = partial(DownloadHistory, download=download)
    return DerivedInput(make, ("folder",), (download.source,), lambda folder: version(make(folder)))


DERIVED_INPUTS = {
    "unpriced_cards": DerivedInput(_without_prices, ("cards",), is_hashed=True),
    "subset": DerivedInput(subset_of, ("decks", "lists"), is_hashed=True),
    "stored_catalog": DerivedInput(stored_catalog, ("folder",), ("mtgjson",), is_hashed=True),
    "printings": DerivedInput(load_printings, ("folder", "rules"), ("mtgjson",), is_hashed=True),
    "refresh_log": DerivedInput(read_refreshes, ("folder",), (), is_hashed=True),
    "combos": DerivedInput(load_combos, ("folder",), ("spellbook",), is_hashed=True),
    "earlier_prices": _history(PRICES, DownloadHistory.earlier_version),
    "price_history": _history(PRICES),
    "legality_history": _history(CARDS),
    "edhrec_history": _history(COUNTS),
    "edhrec": replace(_download(COUNTS, load_edhrec), is_cached=True),
    "tags": _download(TAGS, load_tags),
    "combo_tables": _download(VARIANTS, load_combo_tables),
    "edhrec_commanders": _cached(edhrec_commanders, "edhrec"),
    "profile_cards": _cached(profile_cards, "unpriced_cards", "rules"),
    "edhrec_profiles": _cached(edhrec_tables, "edhrec", "profile_cards", "runner"),
    "top_counts": _cached(top_counts, "unpriced_cards", "edhrec", "runner"),
    "fractional_decks": DerivedInput(attrgetter("fractional"), ("top_counts",)),
    "themes": _cached(
        find_themes, "subset", "unpriced_cards", "fractional_decks", "tags", "runner"
    ),
    "theme_cards": DerivedInput(named_theme_cards, ("themes", "unpriced_cards")),
    "model_inputs": DerivedInput(
        model_inputs, ("subset", "unpriced_cards", "top_counts", "runner")
    ),
    "substitutes": DerivedInput(substitutes, ("model_inputs", "runner")),
    "partners": _cached(partners, "model_inputs", "substitutes", "runner"),
    "ranking": _cached(ranking, "model_inputs", "runner"),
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
        self._versions: dict[str, bytes] = {}

    def __getitem__(self, name: str) -> Any:
        if derived := DERIVED_INPUTS.get(name):
            with self._locks[name]:
                if name not in self._values:
                    self._values[name] = self._derive(name, derived)
                return self._values[name]
        return self._values[name]

    def keep_only(self, names: Iterable[str]) -> None:
        """Let go of the derived values that are neither among these nor needed to make them."""
        needed, waiting = set[str](), list(names)
        while waiting:
            needed.add(name := waiting.pop())
            if name in DERIVED_INPUTS and name not in self._values:
                waiting += DERIVED_INPUTS[name].inputs
        for name in DERIVED_INPUTS.keys() - needed:
            self._values.pop(name, None)

    def _derive(self, name: str, derived: DerivedInput) -> object:
        def make() -> object:
            return derived.make(*(self[each] for each in derived.inputs))

        if not derived.is_cached:
            return make()
        value_type = get_type_hints(derived.make)["return"]
        return self["runner"].by_version(name, self.version(name), value_type, make)

    def version(self, name: str) -> bytes:
        """Return a hash that changes whenever the input may, without making it if possible."""
        if name not in self._versions:
            self._versions[name] = digest(self._identify(name))
        return self._versions[name]

    def _identify(self, name: str) -> object:
        derived = DERIVED_INPUTS.get(name)
        if derived and not derived.is_hashed:
            return [
                derived.files(self["folder"])
                if each == "folder" and derived.files
                else self.version(each)
                for each in derived.inputs
            ]
        match name:
            case "runner":
                return None
            case "folder":
                # Anything in it may have changed.
                return token_bytes()
            case "lists":
                return self.version("copies"), self.version("rules")
        return self[name]
