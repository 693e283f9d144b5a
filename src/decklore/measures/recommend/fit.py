"""Fit the recommenders: gather what is known, and train one ranker for all formats."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from decklore.measures.matrix import identity_masks
from decklore.measures.recommend import training
from decklore.measures.recommend.card_facts import CardText
from decklore.measures.recommend.facts import CardFacts, Knowledge
from decklore.measures.recommend.lists import Lists, popularity, profile_weights, profiles
from decklore.measures.recommend.model import Recommender, one_thread
from decklore.measures.recommend.training import TrainingPlan, TrainingRows
from decklore.measures.recommend.trees import Trees
from decklore.measures.themes import card_themes


@dataclass(frozen=True)
class RankerSettings:
    trees: int = 100
    leaves: int = 31
    depth: int = 7
    learning_rate: float = 0.12
    fewest_decks: int = 40
    """With fewer to train on, the first guess is the answer."""


SETTINGS = RankerSettings()


def fit_recommenders(
    known: dict[str, Knowledge], decks: Lists, edhrec: Lists, cards: pl.DataFrame, text: CardText
) -> dict[str, Recommender]:
    with one_thread():
        trees = fit_ranker(list(training_rows(known, decks, edhrec, cards, text)))
    return {format: Recommender(each, trees) for format, each in known.items()}


def gather(
    decks: Lists, edhrec: Lists, cards: pl.DataFrame, text: CardText
) -> dict[str, Knowledge]:
    """What is known for each format."""
    merged = profiles(decks, edhrec)
    facts, packed = _card_facts(merged, cards, text), merged.packed()
    return {
        format: Knowledge(
            format,
            facts,
            packed,
            decks.where((decks.rows["format"] == format).to_numpy()).packed(),
            popularity(merged, cards, format),
        )
        for format in training.SETTINGS.decks
    }


def training_rows(
    known: dict[str, Knowledge], decks: Lists, edhrec: Lists, cards: pl.DataFrame, text: CardText
) -> Iterator[TrainingRows]:
    rng = np.random.default_rng(0)
    merged = profiles(decks, edhrec)
    plan = TrainingPlan.of(decks, merged, rng)
    # Themes that had seen the answers would seem better than they are.
    unseen = profiles(decks.where(~plan.is_trained_on), edhrec)
    is_hidden = np.isin(unseen.rows.select("first", "last"), plan.unknown).any(axis=1)
    facts = _card_facts(unseen.where(~is_hidden), cards, text)
    known = {format: replace(each, facts=facts) for format, each in known.items()}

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


def fit_ranker(rows: list[TrainingRows]) -> Trees:
    """Boosted trees that correct the log odds of the first guess."""
    if len(rows) < SETTINGS.fewest_decks:
        return Trees.from_dump([], [])
    import lightgbm

    names = list(rows[0].features)
    features = np.column_stack([np.concatenate([r.features[name] for r in rows]) for name in names])
    data = lightgbm.Dataset(
        features,
        np.concatenate([each.labels for each in rows]),
        weight=np.concatenate([each.weights for each in rows]),
        init_score=features[:, 0],
    )
    parameters = {
        "objective": "cross_entropy",
        "num_leaves": SETTINGS.leaves,
        "max_depth": SETTINGS.depth,
        "learning_rate": SETTINGS.learning_rate,
        "min_sum_hessian_in_leaf": 30,
        "lambda_l2": 50,
        "feature_fraction": 0.5,
        "max_bin": 63,
        "bin_construct_sample_cnt": 30_000,
        "use_missing": False,
        "force_row_wise": True,
        "deterministic": True,
        "num_threads": 1,
        "verbosity": -1,
    }
    booster = lightgbm.train(parameters, data, SETTINGS.trees)
    return Trees.from_dump(booster.dump_model()["tree_info"], names)


def _card_facts(profiles: Lists, cards: pl.DataFrame, text: CardText) -> CardFacts:
    masks = identity_masks(profiles.rows["identity"]), identity_masks(cards["identity"])
    # Tournament decks share their staples whatever the commander, and say less about themes.
    weights = profile_weights(profiles) * np.where(profiles.rows["format"] == "commander", 1, 0.3)
    themes = card_themes(profiles.rates, weights, *masks, text.vectors)
    return text.facts(themes, profiles.rates.sum(axis=0) > 0)
