"""The build, which is a pure function from the raw store to the tables, and its list of stages."""

import logging
from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from threadpoolctl import threadpool_limits

from decklore.measures.recommend.trees import lightgbm_problem
from decklore.pipeline.accept.accepted import Accepted, accept_decks
from decklore.pipeline.accept.guard import guard_corpus
from decklore.pipeline.inputs import BuildInputs, sources_of
from decklore.pipeline.jobs import Mapper, Progress, Tracker, map_locally, untracked
from decklore.pipeline.stages.bitsets import add_bitsets
from decklore.pipeline.stages.builds import add_builds
from decklore.pipeline.stages.cards import add_cards, add_rejections
from decklore.pipeline.stages.deck_cards import add_deck_cards
from decklore.pipeline.stages.deck_facts import add_decks
from decklore.pipeline.stages.downloads import add_edhrec, add_tables
from decklore.pipeline.stages.history import (
    add_earlier_prices,
    add_edhrec_history,
    add_legality_history,
    add_recent_prices,
)
from decklore.pipeline.stages.models import add_recommender, add_substitutes, add_synergies
from decklore.pipeline.stages.partitions import add_partitions
from decklore.pipeline.stages.profiles import add_profiles
from decklore.pipeline.stages.provenance import add_provenance, add_refreshes, is_current
from decklore.pipeline.stages.themes import add_themes
from decklore.pipeline.stages.trends import add_card_results, add_trends
from decklore.pipeline.step_cache import StepRunner, cached_runner, code_versions, digest
from decklore.store.folder import DataFolder
from decklore.store.published.database import BuildSummary, build_summary
from decklore.store.published.publish import publishing
from decklore.store.published.staging import Staging, Task
from decklore.store.raw.decks import RawStore

__all__ = ["STAGES", "build", "is_current"]


@dataclass(frozen=True)
class Stage:
    """A part of the build that fills some tables. Stages depend on no other stage's tables."""

    name: str
    message: str
    """What the user is told when the stage starts."""
    fill: Callable[..., None]
    """The function that does the work. It is given a `Staging`, then the values of `inputs`."""
    inputs: tuple[str, ...]
    """The names of all that the stage reads. `pipeline/inputs.py` defines them."""
    tables: tuple[str, ...]
    """The tables that it may fill, and those that SQL derives from them. Any other is refused.

    They are published with the terms of the sources behind `inputs`.
    """

    def version(self, inputs: BuildInputs) -> str:
        """Hash all that its tables are made from. While that stays the same, it need not run."""
        return digest([code_versions(), self.name, *map(inputs.version, self.inputs)]).hex()


# EDHREC's counts need much memory for a short time, so they are stored before the models' inputs
# are loaded. The long stages come next, so that the short ones fill the gaps at the end. A stage
# comes well after one whose work it needs, since waiting for that would leave a core idle.
STAGES = (
    Stage(
        name="edhrec",
        message="Storing EDHREC's counts",
        fill=add_edhrec,
        inputs=("edhrec", "unpriced_cards"),
        tables=("edhrec_commanders", "edhrec_cards", "edhrec_shares", "internal.edhrec_card_ids"),
    ),
    Stage(
        name="substitutes",
        message="Finding substitutes",
        fill=add_substitutes,
        inputs=("model_inputs", "substitutes", "runner"),
        tables=(
            "similar_cards",
            "card_quality",
            "internal.likeness",
            "internal.substitute_answers",
            "internal.card_functions",
        ),
    ),
    Stage(
        name="themes",
        message="Finding themes",
        fill=add_themes,
        inputs=("themes", "decks", "lists", "unpriced_cards", "edhrec_commanders", "runner"),
        tables=(
            "themes",
            "theme_cards",
            "theme_links",
            "commander_themes",
            "deck_themes",
            "internal.theme_words",
        ),
    ),
    Stage(
        name="partitions",
        message="Measuring popularity and influence",
        fill=add_partitions,
        inputs=("decks", "lists", "unpriced_cards", "fractional_decks", "theme_cards", "runner"),
        tables=(
            "partitions",
            "popularity",
            "influence",
            "strong_pairs",
            "communities",
            "internal.frequent_cards",
            "internal.fractional_decks",
        ),
    ),
    Stage(
        name="recommender",
        message="Fitting the recommender",
        fill=add_recommender,
        inputs=("decks", "lists", "unpriced_cards", "top_counts", "ranking", "runner"),
        tables=("internal.recommender",),
    ),
    Stage(
        name="synergies",
        message="Finding synergies",
        fill=add_synergies,
        inputs=("decks", "lists", "unpriced_cards", "partners", "runner"),
        tables=("synergies",),
    ),
    Stage(
        name="profiles",
        message="Profiling commanders",
        fill=add_profiles,
        inputs=(
            "decks",
            "lists",
            "profile_cards",
            "edhrec_commanders",
            "edhrec_profiles",
            "runner",
        ),
        tables=(
            "card_shares",
            "commander_cards",
            "average_decks",
            "role_norms",
            "card_history",
            "card_trends",
            "internal.eligible_decks",
            "internal.described_leaders",
            "internal.counted_cards",
        ),
    ),
    Stage(
        name="decks",
        message="Finding combos, brackets and prices",
        fill=add_decks,
        inputs=("decks", "lists", "unpriced_cards", "catalog", "rules", "combos", "runner"),
        tables=(
            "decks",
            "deck_combos",
            "deck_odds",
            "internal.deck_shapes",
            "internal.combo_index",
        ),
    ),
    Stage(
        name="bitsets",
        message="Packing the bitsets",
        fill=add_bitsets,
        inputs=("decks", "lists", "unpriced_cards"),
        tables=("bit_cards", "bit_decks", "card_bitsets", "deck_bitsets"),
    ),
    Stage(
        name="builds",
        message="Finding commanders' builds",
        fill=add_builds,
        inputs=("decks", "lists", "unpriced_cards", "theme_cards", "runner"),
        tables=("commander_builds", "deck_builds"),
    ),
    Stage(
        name="deck_cards",
        message="Storing the decks' cards",
        fill=add_deck_cards,
        inputs=("decks", "lists", "unpriced_cards"),
        tables=("deck_cards", "internal.deck_card_groups", "internal.deck_card_ids"),
    ),
    Stage(
        name="metagame",
        message="Measuring the metagame",
        fill=add_trends,
        inputs=("decks", "events", "rules", "runner"),
        tables=(
            "events",
            "metagame",
            "tournament_results",
            "commander_history",
            "commander_trends",
            "commander_results",
            "matches",
            "matchups",
            "internal.format_samples",
        ),
    ),
    Stage(
        name="card_results",
        message="Comparing cards with results",
        fill=add_card_results,
        inputs=("decks", "lists", "unpriced_cards", "events", "runner"),
        tables=("card_results",),
    ),
    Stage(
        name="earlier_prices",
        message="Storing the prices of earlier months",
        fill=add_earlier_prices,
        inputs=("earlier_prices", "rules"),
        tables=("internal.earlier_price_changes",),
    ),
    Stage(
        name="recent_prices",
        message="Storing this month's prices",
        fill=add_recent_prices,
        inputs=("price_history", "rules"),
        tables=("price_history", "internal.price_changes", "internal.recent_price_changes"),
    ),
    Stage(
        name="legality_history",
        message="Storing the history of legalities",
        fill=add_legality_history,
        inputs=("legality_history", "rules"),
        tables=("legality_history",),
    ),
    Stage(
        name="edhrec_history",
        message="Storing the history of EDHREC's counts",
        fill=add_edhrec_history,
        inputs=("edhrec_history", "rules"),
        tables=("edhrec_commander_history", "edhrec_card_history", "internal.edhrec_card_totals"),
    ),
    Stage(
        name="combos",
        message="Storing the combos",
        fill=add_tables,
        inputs=("combo_tables", "unpriced_cards"),
        tables=("combos", "combo_cards"),
    ),
    Stage(
        name="tags",
        message="Storing the tags",
        fill=add_tables,
        inputs=("tags", "unpriced_cards"),
        tables=("tags", "card_tags"),
    ),
    Stage(
        name="cards",
        message="Storing the cards",
        fill=add_cards,
        inputs=("cards", "stored_catalog", "printings"),
        tables=("cards", "sets", "printings", "internal.catalog"),
    ),
    Stage(
        name="rejections",
        message="Storing the rejections",
        fill=add_rejections,
        inputs=("rejections", "unresolved_names", "impossible_values"),
        tables=("rejections", "unresolved_names", "impossible_values"),
    ),
    Stage(
        name="refreshes",
        message="Storing the log of refreshes",
        fill=add_refreshes,
        inputs=("refresh_log",),
        tables=("refreshes",),
    ),
    Stage(
        name="provenance",
        message="Recording what the build was made from",
        fill=add_provenance,
        inputs=("folder", "catalog", "copies"),
        tables=(
            "provenance",
            "build_info",
            "internal.build",
            "internal.previous_cards",
            "internal.previous_counts",
        ),
    ),
)


def build(
    folder: DataFolder,
    mapper: Mapper = map_locally,
    progress: Progress = lambda stage: None,
    *,
    force: bool = False,
    track: Tracker = untracked,
) -> BuildSummary:
    """Accept the decks, run the stages whose inputs have changed, and publish.

    `force` allows many decks to be lost.
    """
    # Stages run jobs side by side. BLAS's own threads would compete with them, and would make the
    # last digits depend on the number of cores.
    with folder.writing(), threadpool_limits(1, "blas"), cached_runner(mapper, folder) as runner:
        if problem := lightgbm_problem():
            logging.getLogger(__name__).warning(problem)
        progress("Resolving names and applying the rules")
        accepted = track("accept", partial(_accept, folder, runner, force))
        inputs = BuildInputs(folder, accepted, runner)
        with ExitStack() as unpublished:
            versions = _table_versions(inputs)
            staging = unpublished.enter_context(publishing(folder, table_sources(), versions))
            runner.skips_steps |= bool(staging.kept)
            staging.side_by_side(_tasks(inputs, track, staging.kept), progress)
            # The checks need the memory.
            del accepted, inputs
            progress("Checking and publishing")
            track("publish", unpublished.close)
        summary = build_summary(folder)
    assert summary is not None
    return summary


def table_sources() -> dict[str, set[str]]:
    """Return whose data each table may be made from, which is all that its stage is given."""
    return {table: sources_of(stage.inputs) for stage in STAGES for table in stage.tables}


def _accept(folder: DataFolder, runner: StepRunner, force: bool) -> Accepted:
    if force:
        RawStore(folder).give_up_missing_batches()
    accepted = accept_decks(folder, runner)
    if not force:
        guard_corpus(folder, accepted)
    return accepted


def _table_versions(inputs: BuildInputs) -> dict[str, str]:
    versions = {stage.name: stage.version(inputs) for stage in STAGES}
    return {table: versions[stage.name] for stage in STAGES for table in stage.tables}


def _tasks(inputs: BuildInputs, track: Tracker, kept: Collection[str]) -> list[Task]:
    unfinished = [stage for stage in STAGES if any(table not in kept for table in stage.tables)]

    def run(stage: Stage, staging: Staging) -> None:
        track(stage.name, lambda: stage.fill(staging, *(inputs[name] for name in stage.inputs)))
        unfinished.remove(stage)
        # The models' inputs are large, and the later stages need that memory for the decks.
        inputs.keep_only(name for other in unfinished.copy() for name in other.inputs)

    return [Task(stage.message, partial(run, stage), stage.tables) for stage in unfinished]
