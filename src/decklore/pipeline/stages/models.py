"""The build steps that learn from the decks: substitutes, quality, synergy and the recommender."""

from typing import NamedTuple

import polars as pl

from decklore.cards.frame import with_names
from decklore.measures.matrix import Float32Array
from decklore.measures.pairs.synergy import synergies
from decklore.measures.recommend import lists
from decklore.measures.recommend.fit import fit_card_facts, fit_ranker, recommenders
from decklore.measures.recommend.model_data import CardFacts
from decklore.measures.recommend.packing import pack
from decklore.measures.recommend.trees import Trees
from decklore.measures.similarity.card_text import TEXT_COLUMNS, CardText, card_text
from decklore.measures.similarity.quality import card_quality
from decklore.measures.similarity.substitutes import play_counts, similar_cards
from decklore.measures.weighted_decks import evidence_by_format, fractional_decks
from decklore.pipeline.accept.accepted import Accepted
from decklore.pipeline.accept.packed_decks import Shard
from decklore.pipeline.stages.downloads import Downloads
from decklore.pipeline.stages.synergies import with_together
from decklore.pipeline.step_cache import StepRunner
from decklore.pipeline.subset import stable_subset
from decklore.store.published.publish import Staging, labelled

_DECK_COLUMNS = ("format", "identity", "commander", "updated", "as_of", "weight")


class ModelInputs(NamedTuple):
    subset: Shard
    edhrec: lists.ListTable
    cards: pl.DataFrame
    text: CardText
    facts: CardFacts
    fractional: pl.DataFrame


class Counts(NamedTuple):
    """EDHREC's counts, cut to each commander's most played cards."""

    lists: lists.ListTable
    fractional: pl.DataFrame
    """The rows of `internal.fractional_decks`."""


def top_counts(accepted: Accepted, downloads: Downloads, runner: StepRunner) -> Counts:
    cards = accepted.cards.select("identity", "released", "is_basic")
    return runner.once(
        _top_counts, downloads.edhrec_commanders, counts=downloads.edhrec_cards, cards=cards
    )


def _top_counts(commanders: pl.DataFrame, counts: pl.DataFrame, cards: pl.DataFrame) -> Counts:
    top = lists.edhrec_lists(commanders, counts, cards)
    rows = top.rows.select("as_of", counts_id="first")
    return Counts(top, fractional_decks(commanders, rows, top.rates, cards))


def model_inputs(accepted: Accepted, counts: Counts, runner: StepRunner) -> ModelInputs:
    cards = accepted.cards.drop("price_usd", "price_eur", "roles")
    text = runner.once(card_text, cards.select(TEXT_COLUMNS))
    edhrec, fractional = counts
    chosen = stable_subset(accepted.decks)
    subset = accepted.shard(chosen, *_DECK_COLUMNS)
    facts = runner.once(_card_facts, subset, edhrec=edhrec, cards=cards, text=text)
    return ModelInputs(subset, edhrec, cards, text, facts, fractional)


def add_recommender(
    staging: Staging, accepted: Accepted, inputs: ModelInputs, runner: StepRunner
) -> None:
    """The ranker is fitted on the subset, but the decks that it consults are the newest."""
    subset, edhrec, cards, _, facts, _ = inputs
    trees = runner.once(_ranker, subset, edhrec=edhrec, cards=cards, facts=facts)
    newest = [accepted.shard(_newest(accepted.decks), *_DECK_COLUMNS)]
    [parts] = runner.map(_recommender, newest, edhrec=edhrec, cards=cards, facts=facts, trees=trees)
    staging.insert("internal.recommender", parts)


def add_card_models(
    staging: Staging, accepted: Accepted, inputs: ModelInputs, runner: StepRunner
) -> None:
    subset, edhrec, cards, text, facts, fractional = inputs
    tables = runner.once(
        _card_tables,
        subset,
        edhrec=edhrec,
        fractional=fractional,
        cards=cards,
        text=text,
        card_vectors=facts.card_vectors,
    )
    if "synergies" in tables:
        tables["synergies"] = with_together(tables["synergies"], accepted, runner)
    for table, rows in tables.items():
        staging.insert(table, with_names(rows, cards))


def _newest(decks: pl.DataFrame) -> pl.DataFrame:
    """Enough of each commander's newest decks to hold all that the recommender remembers."""
    turn, most = pl.col("turn"), lists.SETTINGS.most_decks
    kept = (
        decks.select("deck_id", "format", "commander", "as_of")
        .sort("as_of", "deck_id", descending=True, nulls_last=True)
        .with_columns(turn=pl.int_range(pl.len()).over("format", "commander"))
        .filter(turn <= turn.bottom_k(most).max().over("format"))
    )
    return decks[kept["deck_id"].sort()]


def _card_facts(
    subset: Shard, edhrec: lists.ListTable, cards: pl.DataFrame, text: CardText
) -> CardFacts:
    return fit_card_facts(subset.matrix(), edhrec, cards, text)


def _ranker(subset: Shard, edhrec: lists.ListTable, cards: pl.DataFrame, facts: CardFacts) -> Trees:
    return fit_ranker(subset.matrix(), edhrec, cards, facts)


def _card_tables(
    subset: Shard,
    edhrec: lists.ListTable,
    fractional: pl.DataFrame,
    cards: pl.DataFrame,
    text: CardText,
    card_vectors: Float32Array,
) -> dict[str, pl.DataFrame]:
    decks = subset.matrix()
    similar = similar_cards(play_counts(decks.by_format(), edhrec.rates), cards, text, card_vectors)
    evidence = evidence_by_format(decks, fractional)
    tables = {"similar_cards": similar, "card_quality": card_quality(evidence, cards, similar)}
    partners = [
        labelled(
            synergies(own, cards, text.mechanics, similar.filter(format=format)), format=format
        )
        for format, own in evidence.items()
    ]
    return tables | ({"synergies": pl.concat(partners)} if partners else {})


def _recommender(
    newest: Shard, edhrec: lists.ListTable, cards: pl.DataFrame, facts: CardFacts, trees: Trees
) -> pl.DataFrame:
    models = recommenders(newest.matrix(), edhrec, cards, facts, trees)
    return pl.DataFrame(list(pack(models)), ["part", "format", "content"], orient="row")
