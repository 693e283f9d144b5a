"""The build: a pure function from the raw store to the published tables."""

from collections.abc import Callable
from functools import partial

import polars as pl
from threadpoolctl import threadpool_limits

from decklore.pipeline.accepted import Accepted, accept_decks
from decklore.pipeline.deck_cards import add_bitsets, add_deck_cards
from decklore.pipeline.deck_facts import add_decks
from decklore.pipeline.downloads import add_downloads, load_downloads
from decklore.pipeline.guard import guard_corpus
from decklore.pipeline.jobs import Mapper, Progress, map_locally
from decklore.pipeline.models import add_models
from decklore.pipeline.partitions import add_partitions
from decklore.pipeline.profiles import add_profiles
from decklore.pipeline.provenance import add_provenance, is_current
from decklore.pipeline.trends import add_builds, add_trends
from decklore.pipeline.workers import with_cache
from decklore.store.catalog import catalog_pages
from decklore.store.combos import load_combos
from decklore.store.database import BuildSummary, build_summary
from decklore.store.folder import DataFolder
from decklore.store.publish import Staging, publishing

__all__ = ["build", "is_current"]


def build(
    folder: DataFolder,
    mapper: Mapper = map_locally,
    progress: Progress = lambda stage: None,
    *,
    force: bool = False,
) -> BuildSummary:
    # Stages run jobs side by side. BLAS's own threads would compete with them, and would make the
    # last digits depend on the number of cores.
    with folder.writing(), threadpool_limits(1, "blas"), with_cache(mapper, folder) as workers:
        progress("Resolving names and applying the rules")
        accepted = accept_decks(folder, workers)
        if not force:
            guard_corpus(folder, accepted)
        downloads = load_downloads(folder, accepted.rules, workers)
        # The longest come first, so that the short ones fill the gaps at the end.
        stages: dict[str, Callable[[Staging], None]] = {
            "Fitting the recommender, and finding substitutes and synergies": lambda staging: (
                add_models(staging, accepted, downloads, workers)
            ),
            "Profiling cards and commanders": lambda staging: add_profiles(
                staging, accepted, downloads, workers
            ),
            "Packing the bitsets": lambda staging: add_bitsets(staging, accepted),
            f"Storing {accepted.decks.height:,} accepted decks": lambda staging: add_deck_cards(
                staging, accepted
            ),
            "Measuring popularity and influence": lambda staging: add_partitions(
                staging, accepted, workers
            ),
            "Finding each deck's combos, bracket and price": lambda staging: add_decks(
                staging, accepted, load_combos(folder), workers
            ),
            "Finding commanders' builds": lambda staging: add_builds(staging, accepted, workers),
            "Measuring the metagame": lambda staging: add_trends(staging, accepted, workers),
            "Storing the downloads": lambda staging: add_downloads(
                staging, downloads, accepted.cards
            ),
            "Storing the cards": lambda staging: _add_inputs(staging, folder, accepted),
        }

        def announced(name: str, staging: Staging) -> None:
            progress(name)
            stages[name](staging)

        with publishing(folder) as staging:
            staging.side_by_side(partial(announced, name) for name in stages)
            progress("Checking and publishing")
        summary = build_summary(folder)
    assert summary is not None
    return summary


def _add_inputs(staging: Staging, folder: DataFolder, accepted: Accepted) -> None:
    staging.insert("cards", accepted.cards)
    pages = pl.DataFrame({"content": list(map(bytes, catalog_pages(folder)))})
    staging.insert("internal.catalog_pages", pages.with_row_index("page"))
    for table in ("rejections", "unresolved_names", "impossible_values"):
        staging.insert(table, getattr(accepted, table))
    add_provenance(staging, folder, accepted.catalog, accepted.copies)
