"""The stages that learn from the decks: substitutes, quality, synergy and the recommender."""

from typing import NamedTuple

import numpy as np
import polars as pl

from decklore.cards.frame import with_names
from decklore.cards.text.mechanics import Mechanics
from decklore.measures.bitsets import pair_counts
from decklore.measures.matrix import Float32Array, Ints
from decklore.measures.pairs.synergy import synergies
from decklore.measures.recommend.fit import fit_card_facts, fit_ranker, recommenders
from decklore.measures.recommend.lists import ListTable, edhrec_lists, newest_decks
from decklore.measures.recommend.model_data import CardFacts
from decklore.measures.recommend.packing import pack
from decklore.measures.recommend.ranker import Ranker
from decklore.measures.similarity.card_text import TEXT_COLUMNS, CardText, card_text
from decklore.measures.similarity.quality import card_quality
from decklore.measures.similarity.substitutes import Comparison, compare_cards, play_counts
from decklore.measures.weighted_decks import (
    WeightedDecks,
    evidence_by_format,
    fractional_decks,
    rests_on,
)
from decklore.pipeline.accept.accepted import split_by
from decklore.pipeline.accept.packed_decks import PackedDeckFile, PackedDecks, Shard
from decklore.pipeline.stages.downloads import EdhrecCounts
from decklore.pipeline.step_cache import StepRunner
from decklore.pipeline.subset import MODEL_COLUMNS, by_arrival
from decklore.store.published.staging import Staging, labelled

_LIST_FACTS = ("identity", "released", "is_basic")
"""The facts about cards that go into the recommender's lists and profiles."""


class ModelInputs(NamedTuple):
    """What the recommender and the card tables both learn from."""

    subset: Shard
    edhrec: ListTable
    cards: pl.DataFrame
    text: CardText
    facts: CardFacts
    fractional: pl.DataFrame


class TopCounts(NamedTuple):
    """EDHREC's counts, cut to each commander's most played cards."""

    lists: ListTable
    fractional: pl.DataFrame
    """The rows of `internal.fractional_decks`."""


def top_counts(cards: pl.DataFrame, downloads: EdhrecCounts, runner: StepRunner) -> TopCounts:
    cards = cards.select(_LIST_FACTS)
    [top] = runner.map(_top_counts, [downloads], cards=cards)
    return top


def _top_counts(counts: EdhrecCounts, cards: pl.DataFrame) -> TopCounts:
    commanders = counts.edhrec_commanders
    top = edhrec_lists(commanders, counts.edhrec_cards, cards)
    rows = top.rows.select("as_of", counts_id="first")
    return TopCounts(top, fractional_decks(commanders, rows, top.rates, cards))


def model_inputs(
    subset: Shard, cards: pl.DataFrame, counts: TopCounts, runner: StepRunner
) -> ModelInputs:
    cards = cards.drop("roles", "other_roles")
    text = runner.once(card_text, cards.select(TEXT_COLUMNS))
    edhrec, fractional = counts
    facts = runner.once(_card_facts, subset, edhrec=edhrec, cards=cards, text=text)
    return ModelInputs(subset, edhrec, cards, text, facts, fractional)


def ranking(inputs: ModelInputs, runner: StepRunner) -> tuple[CardFacts, Ranker]:
    """Return the parts of the recommender that are fitted on the subset."""
    subset, edhrec, cards, _, facts, _ = inputs
    return facts, runner.once(_ranker, subset, edhrec=edhrec, cards=cards, facts=facts)


def add_recommender(
    staging: Staging,
    decks: pl.DataFrame,
    lists: PackedDeckFile,
    cards: pl.DataFrame,
    counts: TopCounts,
    fitted: tuple[CardFacts, Ranker],
    runner: StepRunner,
) -> None:
    """Store the fitted recommender with the newest decks, which it consults."""
    facts, ranker = fitted
    cards = cards.select(_LIST_FACTS)
    rows = newest_decks(decks.select("format", "commander", "as_of"), "commander")["row"]
    newest = [lists.shard(decks[rows.sort()], *MODEL_COLUMNS)]
    [parts] = runner.map(
        _recommender, newest, edhrec=counts.lists, cards=cards, facts=facts, ranker=ranker
    )
    staging.insert("internal.recommender", parts)


def substitutes(inputs: ModelInputs, runner: StepRunner) -> Comparison:
    subset, edhrec, cards, text, facts, _ = inputs
    return runner.once(
        _substitutes, subset, edhrec=edhrec, cards=cards, text=text, card_vectors=facts.card_vectors
    )


def add_substitutes(
    staging: Staging, inputs: ModelInputs, found: Comparison, runner: StepRunner
) -> None:
    subset, _, cards, text, _, fractional = inputs
    staging.insert("similar_cards", with_names(found.similar, cards))
    staging.insert("internal.likeness", found.likeness)
    staging.insert("internal.substitute_answers", found.answers)
    staging.insert("internal.card_functions", text.function_cards)
    quality = runner.once(
        _quality, subset, fractional=fractional, cards=cards, similar=found.similar
    )
    staging.insert("card_quality", with_names(quality, cards))


def partners(inputs: ModelInputs, found: Comparison, runner: StepRunner) -> dict[str, pl.DataFrame]:
    """Find each card's partners in the subset of each format."""
    subset, _, cards, text, _, fractional = inputs
    by_format = {}
    for format in found.similar["format"].unique(maintain_order=True):
        own = subset.decks.with_row_index("row").filter(format=format)["row"]
        start, stop = (own[0], own[-1] + 1) if len(own) else (0, 0)
        by_format[format] = runner.once(
            _partners,
            Shard(subset.decks[start:stop], subset.lists.slice(start, stop)),
            fractional=fractional if format == "commander" else None,
            cards=cards,
            mechanics=text.mechanics,
            similar=found.similar.filter(format=format).select("card_id", "other_id", "score"),
        )
    return by_format


def add_synergies(
    staging: Staging,
    decks: pl.DataFrame,
    lists: PackedDeckFile,
    cards: pl.DataFrame,
    by_format: dict[str, pl.DataFrame],
    runner: StepRunner,
) -> None:
    stored = split_by(decks, "format")
    for format, pairs in by_format.items():
        counted = with_together(pairs, stored.get((format,), decks.clear()), lists, runner)
        staging.insert("synergies", labelled(with_names(counted, cards), format=format))


def _card_facts(subset: Shard, edhrec: ListTable, cards: pl.DataFrame, text: CardText) -> CardFacts:
    return fit_card_facts(subset.matrix(), edhrec, cards, text)


def _ranker(subset: Shard, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts) -> Ranker:
    return fit_ranker(subset.matrix(), edhrec, cards, facts)


def _substitutes(
    subset: Shard,
    edhrec: ListTable,
    cards: pl.DataFrame,
    text: CardText,
    card_vectors: Float32Array,
) -> Comparison:
    counts = play_counts(subset.matrix().by_format(), edhrec.rates)
    return compare_cards(counts, cards, text, card_vectors)


def _quality(
    subset: Shard, fractional: pl.DataFrame, cards: pl.DataFrame, similar: pl.DataFrame
) -> pl.DataFrame:
    return card_quality(evidence_by_format(subset.matrix(), fractional), cards, similar)


def _partners(
    decks: Shard,
    fractional: pl.DataFrame | None,
    cards: pl.DataFrame,
    mechanics: Mechanics,
    similar: pl.DataFrame,
) -> pl.DataFrame:
    return synergies(WeightedDecks.of(decks.matrix(), fractional), cards, mechanics, similar)


def _recommender(
    newest: Shard, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts, ranker: Ranker
) -> pl.DataFrame:
    models = recommenders(newest.matrix(), edhrec, cards, facts, ranker)
    return pl.DataFrame(list(pack(models)), ["part", "format", "content"], orient="row")


def with_together(
    pairs: pl.DataFrame, decks: pl.DataFrame, lists: PackedDeckFile, runner: StepRunner
) -> pl.DataFrame:
    """Add `together`, counted over all these decks and not only the subset, and `rests_on`."""
    # Many pairs are listed in both orders, and each is counted once.
    ends = pl.col("card_id", "other_id")
    ordered = pairs.select(low=pl.min_horizontal(ends), high=pl.max_horizontal(ends))
    distinct = ordered.unique(maintain_order=True)
    ids = distinct.to_numpy()
    shards = (lists.take(shard["list_id"]) for shard in by_arrival(decks))
    counts = sum(runner.cached(_count_pairs, shards, pairs=ids), np.zeros(len(ids), np.int64))
    counted = distinct.with_columns(together=counts)
    together = ordered.join(counted, ["low", "high"], maintain_order="left")["together"].to_numpy()
    evidence = rests_on(together, pairs["is_counted"].to_numpy())
    return pairs.with_columns(evidence, together=together).drop("is_counted")


def _count_pairs(lists: PackedDecks, pairs: Ints) -> Ints:
    return pair_counts(lists.plays(), pairs)
