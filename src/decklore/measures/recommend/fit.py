"""Fit the recommender, in three steps that each depend on their arguments alone.

The first two take seconds, and may be given an older or smaller part of the decks than the last.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from decklore.measures.matrix import DeckMatrix
from decklore.measures.recommend import training
from decklore.measures.recommend.arrays import FloatArray
from decklore.measures.recommend.card_facts import card_facts
from decklore.measures.recommend.lists import ListTable, deck_lists, format_popularity, profiles
from decklore.measures.recommend.model import Recommender, one_thread
from decklore.measures.recommend.model_data import CardFacts, ModelData
from decklore.measures.recommend.network import fit_network
from decklore.measures.recommend.ranker import Ranker
from decklore.measures.recommend.training import TrainingPlan, TrainingRows
from decklore.measures.recommend.trees import Trees, lightgbm_problem
from decklore.measures.similarity.card_text import CardText


@dataclass(frozen=True)
class RankerSettings:
    """LightGBM's parameters for the trees, and the least data that a ranker is fitted on."""

    trees: int = 90
    """The number of boosting rounds."""
    leaves: int = 31
    """The most leaves in one tree."""
    depth: int = 7
    """The greatest depth of a tree."""
    learning_rate: float = 0.18
    """Each tree's output is multiplied by this."""
    least_leaf_hessian: int = 60
    """A leaf needs this sum of Hessians, which keeps it from fitting a few rows."""
    leaf_penalty: int = 200
    """The L2 penalty on the values of the leaves."""
    feature_share: float = 0.5
    """Each tree sees this share of the features."""
    bins: int = 63
    """A feature's values are grouped into at most this many bins."""
    rows_for_bins: int = 30_000
    """The edges of the bins are chosen on a sample of this many rows."""
    fewest_decks: int = 40
    """With fewer decks to train on, no ranker is fitted and the first guess is the answer."""


SETTINGS = RankerSettings()


def fit_card_facts(
    decks: DeckMatrix, edhrec: ListTable, cards: pl.DataFrame, text: CardText
) -> CardFacts:
    """Fit the card facts, leaving out the decks and commanders that the ranker trains on.

    Facts that had seen the ranker's answers would look more reliable to it than they are.
    """
    lists = deck_lists(decks, cards)
    plan = TrainingPlan.of(lists, edhrec)
    lists = lists.where(~plan.is_trained_on)
    merged, lists = (each.without(plan.unknown) for each in (profiles(lists, edhrec), lists))
    return card_facts(merged, lists, cards, text)


def fit_ranker(
    decks: DeckMatrix, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts
) -> Ranker:
    """Fit one ranker for all formats. `decks` must be those that `facts` was fitted on."""
    with one_thread():
        rows = list(_training_rows(deck_lists(decks, cards), edhrec, cards, facts))
        if len(rows) < SETTINGS.fewest_decks:
            return Ranker(None, Trees(None))
        names = list(rows[0].features)
        features = np.vstack([np.column_stack(list(each.features.values())) for each in rows])
        labels = np.concatenate([each.labels for each in rows], dtype=np.float32)
        weights = np.concatenate([each.weights for each in rows], dtype=np.float32)
        del rows
        network = fit_network(features, labels, weights)
        return Ranker(network, _boost(features, labels, weights, names))


def recommenders(
    decks: DeckMatrix, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts, ranker: Ranker
) -> dict[str, Recommender]:
    """Assemble each format's recommender, which looks for its neighbours among `decks`."""
    data = _model_data(deck_lists(decks, cards), edhrec, cards, facts)
    return {format: Recommender(each, ranker) for format, each in data.items()}


def _model_data(
    decks: ListTable, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts
) -> dict[str, ModelData]:
    merged = profiles(decks, edhrec)
    profile_arrays = merged.as_arrays()
    return {
        format: ModelData(
            format,
            facts,
            profile_arrays,
            decks.where((decks.rows["format"] == format).to_numpy()).as_arrays(),
            format_popularity(merged, cards, format),
        )
        for format in training.SETTINGS.decks
    }


def _training_rows(
    decks: ListTable, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts
) -> Iterator[TrainingRows]:
    """Yield training examples from real decks, hidden commanders and, if needed, drawn decks."""
    data, plan = _model_data(decks, edhrec, cards, facts), TrainingPlan.of(decks, edhrec)
    rng = np.random.default_rng(1)
    rows = decks.rows.with_columns(place=pl.int_range(pl.len()).over("format"))
    chosen = rows.filter(plan.is_trained_on)
    for format, place, updated in chosen.select("format", "place", "updated").iter_rows():
        yield training.deck_rows(data[format], place, updated is not None, plan.unknown, rng)
    for commander in plan.unknown:
        yield training.commander_rows(data["commander"], commander, rng)
    lacking = training.SETTINGS.decks["commander"] - chosen.filter(format="commander").height
    counted = edhrec.rows.filter(pl.col("decks") >= training.SETTINGS.fewest_profile_decks)
    for commander in rng.permutation(counted["first"].to_numpy())[:lacking]:
        yield training.drawn_rows(data["commander"], int(commander), plan.unknown, rng)


def _boost(
    features: FloatArray, labels: FloatArray, weights: FloatArray, names: list[str]
) -> Trees:
    """Fit boosted trees that correct the log odds of the first guess."""
    if lightgbm_problem():
        return Trees(None, lacked_lightgbm=True)
    # Importing it at the top would fail on a machine without OpenMP.
    import lightgbm

    data = lightgbm.Dataset(
        features,
        labels,
        weight=weights,
        init_score=features[:, 0],
        feature_name=names,
    )
    parameters = {
        "objective": "cross_entropy",
        "num_leaves": SETTINGS.leaves,
        "max_depth": SETTINGS.depth,
        "learning_rate": SETTINGS.learning_rate,
        "min_sum_hessian_in_leaf": SETTINGS.least_leaf_hessian,
        "lambda_l2": SETTINGS.leaf_penalty,
        "feature_fraction": SETTINGS.feature_share,
        "max_bin": SETTINGS.bins,
        "bin_construct_sample_cnt": SETTINGS.rows_for_bins,
        "use_missing": False,
        "force_row_wise": True,
        "deterministic": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    return Trees(lightgbm.train(parameters, data, SETTINGS.trees).model_to_string())
