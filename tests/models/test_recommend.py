import subprocess
import sys
from itertools import count, islice

import duckdb
import numpy as np
import pytest

from decklore.corpus.recommender import load_recommender
from decklore.errors import InputError
from decklore.measures.card_text import card_text
from decklore.measures.recommend import fit
from decklore.measures.recommend.lists import edhrec_lists
from decklore.measures.recommend.packing import pack, unpack
from decklore.pipeline.accepted import accept_decks
from decklore.pipeline.downloads import Downloads, load_downloads
from decklore.store.database import Database
from decklore.store.folder import DataFolder


@pytest.fixture(scope="module")
def model(built):
    with Database(DataFolder(built)) as database:
        return load_recommender(database.connection, "commander")


@pytest.fixture(scope="module")
def accepted(built):
    return accept_decks(DataFolder(built))


@pytest.fixture(scope="module")
def downloads(built, accepted):
    return load_downloads(DataFolder(built), accepted.catalog)


@pytest.fixture(scope="module")
def ids(accepted):
    return lambda names: [accepted.catalog.require(name).card_id for name in names]


@pytest.fixture(scope="module")
def unseen(world, ids):
    """Commanders and cards of decks from the same world that the corpus does not have."""
    decks = (deck for deck in map(world.deck, count(world.size)) if deck.format == "commander")
    return [(ids(deck.commanders), ids(deck.cards)) for deck in islice(decks, 40)]


@pytest.fixture(scope="module")
def fitted(accepted):
    cards = accepted.cards
    text = card_text(cards)

    def fitted(decks, downloads=None):
        downloads = downloads or Downloads()
        edhrec = edhrec_lists(downloads.edhrec_commanders, downloads.edhrec_cards, cards)
        facts = fit.fit_card_facts(decks, edhrec, cards, text)
        trees = fit.fit_ranker(decks, edhrec, cards, facts)
        return fit.recommenders(decks, edhrec, cards, facts, trees)

    return fitted


@pytest.mark.parametrize("size", [0, 1, 3])
def test_a_tiny_corpus_answers_but_judges_nothing(fitted, accepted, unseen, size):
    models = fitted(accepted.by_format()["commander"].take(np.arange(size)))
    tiny = unpack(
        {name: content for name, of, content in pack(models) if of in (None, "duel")}, "duel"
    )
    for model in (models["commander"], tiny):
        for commanders, cards in (unseen[0], ([], []), ([], unseen[0][1])):
            scores = model.score(commanders, cards)
            assert ((scores.chances >= 0) & (scores.chances < 1)).all()
            assert not scores.is_judged.any()
            assert len(scores.reasons([1, 2])) == 2
    assert tiny.score([], []).is_borrowed == (size > 0)


def test_chances_are_calibrated_for_held_cards_and_others_alike(model, unseen):
    chances, plays = [], []
    for commanders, cards in unseen:
        chances.append(model.score(commanders, cards[::2]).chances)
        plays.append(np.isin(np.arange(len(chances[-1])), cards))
    chances, plays = np.concatenate(chances), np.concatenate(plays)
    for low, high in ((0.02, 0.1), (0.1, 0.3), (0.3, 0.6), (0.6, 1)):
        within = (chances > low) & (chances <= high)
        assert plays[within].mean() == pytest.approx(chances[within].mean(), abs=0.06)


def test_a_database_without_the_model_says_what_to_do():
    with pytest.raises(InputError, match="decklore build"):
        load_recommender(duckdb.connect(), "commander")


def test_scoring_imports_no_heavy_library():
    heavy = {"scipy", "polars", "lightgbm"}
    code = f"import sys, decklore.corpus.recommender; print({heavy} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
