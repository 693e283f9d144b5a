"""Fit the recommender, in three steps that each depend on their arguments alone.

The first two take seconds, and may be given an older or smaller part of the decks than the last.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from decklore.measures.matrix import DeckMatrix
from decklore.measures.recommend import training
from decklore.measures.recommend.card_facts import card_facts
from decklore.measures.recommend.lists import ListTable, deck_lists, popularity, profiles
from decklore.measures.recommend.model import Recommender, one_thread
from decklore.measures.recommend.model_data import CardFacts, ModelData
from decklore.measures.recommend.training import TrainingPlan, TrainingRows
from decklore.measures.recommend.trees import Trees, lightgbm_problem
from decklore.measures.similarity.card_text import CardText


@dataclass(frozen=True)
class RankerSettings:
    trees: int = 90
    leaves: int = 31
    depth: int = 7
    learning_rate: float = 0.18
    fewest_decks: int = 40
    """With fewer to train on, the first guess is the answer."""


SETTINGS = RankerSettings()


def fit_card_facts(
    decks: DeckMatrix, edhrec: ListTable, cards: pl.DataFrame, text: CardText
) -> CardFacts:
    """Without what the ranker trains on: facts that had seen its answers would seem too good."""
    lists = deck_lists(decks, cards)
    plan = TrainingPlan.of(lists, edhrec)
    lists = lists.where(~plan.is_trained_on)
    merged, lists = (each.without(plan.unknown) for each in (profiles(lists, edhrec), lists))
    return card_facts(merged, lists, cards, text)


def fit_ranker(
    decks: DeckMatrix, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts
) -> Trees:
    """One ranker for all formats, from the same decks as `facts`."""
    with one_thread():
        return _boost(list(_training_rows(deck_lists(decks, cards), edhrec, cards, facts)))


def recommenders(
    decks: DeckMatrix, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts, trees: Trees
) -> dict[str, Recommender]:
    known = _knowledge(deck_lists(decks, cards), edhrec, cards, facts)
    return {format: Recommender(each, trees) for format, each in known.items()}


def _knowledge(
    decks: ListTable, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts
) -> dict[str, ModelData]:
    merged = profiles(decks, edhrec)
    packed = merged.packed()
    facts = replace(
        facts,
        phrases=facts.phrases.indexed(),
        has_words=facts.has_words.indexed(),
        names_words=facts.names_words.indexed(),
    )
    return {
        format: ModelData(
            format,
            facts,
            packed,
            decks.where((decks.rows["format"] == format).to_numpy()).packed(),
            popularity(merged, cards, format),
        )
        for format in training.SETTINGS.decks
    }


def _training_rows(
    decks: ListTable, edhrec: ListTable, cards: pl.DataFrame, facts: CardFacts
) -> Iterator[TrainingRows]:
    known, plan = _knowledge(decks, edhrec, cards, facts), TrainingPlan.of(decks, edhrec)
    rng = np.random.default_rng(1)
    rows = decks.rows.with_columns(place=pl.int_range(pl.len()).over("format"))
    chosen = rows.filter(plan.is_trained_on)
    for format, place, updated in chosen.select("format", "place", "updated").iter_rows():
        yield training.deck_rows(known[format], place, updated is not None, plan.unknown, rng)
    for commander in plan.unknown:
        yield training.commander_rows(known["commander"], commander, rng)
    lacking = training.SETTINGS.decks["commander"] - chosen.filter(format="commander").height
    counted = edhrec.rows.filter(pl.col("decks") >= training.SETTINGS.fewest_profile_decks)
    for commander in rng.permutation(counted["first"].to_numpy())[:lacking]:
        yield training.drawn_rows(known["commander"], int(commander), plan.unknown, rng)


def _boost(rows: list[TrainingRows]) -> Trees:
    """Boosted trees that correct the log odds of the first guess."""
    if len(rows) < SETTINGS.fewest_decks:
        return Trees(None)
    if lightgbm_problem():
        return Trees(None, lacked_lightgbm=True)
    import lightgbm

    names = list(rows[0].features)
    features = np.column_stack([np.concatenate([r.features[name] for r in rows]) for name in names])
    data = lightgbm.Dataset(
        features,
        np.concatenate([each.labels for each in rows]),
        weight=np.concatenate([each.weights for each in rows]),
        init_score=features[:, 0],
        feature_name=names,
    )
    parameters = {
        "objective": "cross_entropy",
        "num_leaves": SETTINGS.leaves,
        "max_depth": SETTINGS.depth,
        "learning_rate": SETTINGS.learning_rate,
        "min_sum_hessian_in_leaf": 60,
        "lambda_l2": 200,
        "feature_fraction": 0.5,
        "max_bin": 63,
        "bin_construct_sample_cnt": 30_000,
        "use_missing": False,
        "force_row_wise": True,
        "deterministic": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    return Trees(lightgbm.train(parameters, data, SETTINGS.trees).model_to_string())
