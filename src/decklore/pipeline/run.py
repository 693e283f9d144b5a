"""The build: a pure function from the raw store to the published tables."""

import logging
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import TypeVar

import polars as pl
from threadpoolctl import threadpool_limits

from decklore.measures.recommend.trees import lightgbm_problem
from decklore.pipeline.accept.accepted import Accepted, accept_decks
from decklore.pipeline.accept.guard import guard_corpus
from decklore.pipeline.jobs import Mapper, Progress, map_locally
from decklore.pipeline.stages.deck_cards import add_bitsets, add_deck_cards
from decklore.pipeline.stages.deck_facts import add_decks
from decklore.pipeline.stages.downloads import add_downloads, load_downloads
from decklore.pipeline.stages.history import add_history
from decklore.pipeline.stages.models import (
    add_card_models,
    add_recommender,
    model_inputs,
    top_counts,
)
from decklore.pipeline.stages.partitions import add_partitions
from decklore.pipeline.stages.profiles import add_profiles
from decklore.pipeline.stages.provenance import add_provenance, is_current
from decklore.pipeline.stages.trends import add_builds, add_trends
from decklore.pipeline.step_cache import StepRunner, cached_runner
from decklore.store.catalog import catalog_pages
from decklore.store.folder import DataFolder
from decklore.store.published.database import BuildSummary, build_summary
from decklore.store.published.publish import Stage, Staging, publishing
from decklore.store.raw.decks import RawStore
from decklore.words import counted

__all__ = ["build", "is_current"]

_Value = TypeVar("_Value")


def build(
    folder: DataFolder,
    mapper: Mapper = map_locally,
    progress: Progress = lambda stage: None,
    *,
    force: bool = False,
) -> BuildSummary:
    # Stages run jobs side by side. BLAS's own threads would compete with them, and would make the
    # last digits depend on the number of cores.
    with folder.writing(), threadpool_limits(1, "blas"), cached_runner(mapper, folder) as runner:
        if problem := lightgbm_problem():
            logging.getLogger(__name__).warning(problem)
        progress("Resolving names and applying the rules")
        if force:
            RawStore(folder).give_up_missing_batches()
        accepted = accept_decks(folder, runner)
        if not force:
            guard_corpus(folder, accepted)
        with publishing(folder) as staging:
            staging.side_by_side(_stages(folder, accepted, runner), progress)
            del accepted
            progress("Checking and publishing")
        summary = build_summary(folder)
    assert summary is not None
    return summary


def _stages(folder: DataFolder, accepted: Accepted, runner: StepRunner) -> dict[str, Stage]:
    """The long ones come early, so that the short ones fill the gaps at the end."""
    downloads = _when_needed(lambda: load_downloads(folder, accepted.rules))
    counts = _when_needed(lambda: top_counts(accepted, downloads(), runner))
    inputs = _when_needed(lambda: model_inputs(accepted, counts(), runner))
    stored = f"Storing {counted(accepted.decks.height, 'accepted deck')}"
    return {
        "Fitting the recommender": lambda to: add_recommender(to, accepted, inputs(), runner),
        "Packing the bitsets": lambda to: add_bitsets(to, accepted),
        "Measuring popularity and influence": lambda to: add_partitions(
            to, accepted, counts().fractional, runner
        ),
        "Finding substitutes and synergies": lambda to: add_card_models(
            to, accepted, inputs(), runner
        ),
        "Finding combos, brackets and prices": lambda to: add_decks(to, accepted, folder, runner),
        "Profiling commanders": lambda to: add_profiles(to, accepted, downloads(), runner),
        "Finding commanders' builds": lambda to: add_builds(to, accepted, runner),
        stored: lambda to: add_deck_cards(to, accepted),
        "Measuring the metagame": lambda to: add_trends(to, accepted, runner),
        "Storing the downloads": lambda to: add_downloads(to, downloads(), accepted.cards),
        "Storing the history": lambda to: add_history(to, folder, accepted.catalog),
        "Storing the cards": lambda to: _add_inputs(to, folder, accepted),
    }


def _when_needed(make: Callable[[], _Value]) -> Callable[[], _Value]:
    """The first stage to ask makes the value, while stages that do without it go on."""
    lock, made = Lock(), cache(make)

    def value() -> _Value:
        with lock:
            return made()

    return value


def _add_inputs(staging: Staging, folder: DataFolder, accepted: Accepted) -> None:
    staging.insert("cards", accepted.cards)
    pages = pl.DataFrame({"content": catalog_pages(folder)})
    staging.insert("internal.catalog_pages", pages.with_row_index("page"))
    for table in ("rejections", "unresolved_names", "impossible_values"):
        staging.insert(table, getattr(accepted, table))
    add_provenance(staging, folder, accepted.catalog, accepted.copies)
