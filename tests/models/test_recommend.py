import subprocess
import sys
from dataclasses import replace

import duckdb
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.corpus.recommender import load_recommender
from decklore.errors import InputError
from decklore.measures.recommend import Recommender, fit
from decklore.measures.recommend.network import Network, fit_network
from decklore.measures.recommend.parts import WEIGHT_STEP, PairWeights
from decklore.pipeline.accepted import accept_decks
from decklore.pipeline.recommender import invert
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
def ids(accepted):
    return lambda names: [accepted.catalog.require(name).card_id for name in names]


@pytest.fixture(scope="module")
def unseen(world, ids):
    """Commanders and cards of decks from the same world that the corpus does not have."""
    decks = map(world.deck, range(world.size, world.size + 60))
    return [(ids(deck.commanders), ids(deck.cards)) for deck in decks if deck.format == "commander"]


def fitted(decks, accepted, model, lessons=0):
    vocabulary, _, inverse = invert(decks, accepted.cards, map)
    return fit.fit_recommender(decks, accepted.cards, model.facts, vocabulary, inverse, lessons)


def ease(plays, weights):
    inverse = np.linalg.inv(plays.T * weights @ plays + 2 * np.eye(plays.shape[1]))
    return inverse, np.eye(len(inverse)) - inverse / inverse.diagonal()


@given(st.integers(0, 999))
def test_taking_a_deck_out_matches_fitting_without_it(seed):
    rng = np.random.default_rng(seed)
    plays, weights = rng.integers(0, 2, (12, 8)), rng.choice([0.1, 1], 12)
    deck = np.append(np.flatnonzero(plays[0]), -1)
    rows, places = deck[1:], np.array([*range(8), -1])
    pulls = fit.PullsWithout(ease(plays, weights)[0], deck, weights[0], rows)
    plain = np.pad(ease(plays[1:], weights[1:])[1], (0, 1))[rows]
    assert pulls.columns(places) == pytest.approx(plain, abs=1e-6)
    assert pulls.totals() == pytest.approx(plain.sum(axis=0)[:-1], abs=1e-6)


def test_stored_weights_come_back_within_half_a_step():
    weights = np.random.default_rng(0).uniform(-0.3, 0.3, (3, 3))
    pairs = PairWeights.of(np.array([2, 5, 9]), weights)
    cards = np.array([9, 0, 2, 11])
    places = pairs.positions(cards)
    assert places.tolist() == [2, -1, 0, -1]
    plain = np.pad(weights, (0, 1))[places][:, places]
    assert pairs.pulls(cards).columns(places) == pytest.approx(plain, abs=WEIGHT_STEP / 2)


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    features, labels, weights = rng.normal(size=(30, 4)), rng.random(30) < 0.5, rng.random(30)
    parts = [rng.normal(size=shape) for shape in ((5, 3), 3, 5)]
    network = Network(np.zeros(4), np.ones(4), *parts)

    def loss():
        chances = network.chances(features)
        return -np.mean(weights * np.log(np.where(labels, chances, 1 - chances)))

    gradients = network.gradients(np.c_[features, np.ones(30)], features[:, 0], labels, weights)
    for part, gradient in zip(parts, gradients, strict=True):
        for index in np.ndindex(part.shape):
            before = loss()
            part[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[index], abs=1e-4)


def test_the_network_learns_what_no_linear_model_can():
    features = np.random.default_rng(0).standard_normal((40_000, 3), np.float32)
    features[:, 0] = 0
    labels = features[:, 1] * features[:, 2] > 0
    network = fit_network(features, labels, np.ones(len(labels), np.float32))
    assert np.mean((network.chances(features) > 0.5) == labels) > 0.9


def test_hidden_cards_are_found_more_often_than_by_popularity(model, unseen):
    rng, ours, popular = np.random.default_rng(0), 0, 0
    for commanders, cards in unseen:
        hidden = rng.choice([card for card in cards if not model.facts.is_basic[card]], 10, False)
        scores = model.scores(commanders, np.setdiff1d(cards, hidden))
        ours += np.isin(np.argsort(-scores)[:20], hidden).sum()
        counts = model.memory.card_counts * np.isfinite(scores)
        popular += np.isin(np.argsort(-counts)[:20], hidden).sum()
    assert ours > 1.2 * popular > 0


def test_only_playable_cards_get_a_score(model, accepted, unseen):
    for commanders, cards in unseen[:5]:
        colours = {colour for card in commanders for colour in accepted.cards["identity"][card]}
        allowed = [
            set(card.identity) <= {*colours, "C"}
            and card.commander_legality == "legal"
            and not card.is_basic
            and card.card_id not in commanders + cards
            for card in accepted.catalog.cards
        ]
        scores = model.scores(commanders, cards)
        assert (scores >= 0).tolist() == allowed
        assert (scores[np.logical_not(allowed)] == -np.inf).all()
        assert (model.scores(commanders * 2, cards[::-1] * 2 + commanders) == scores).all()


def test_half_a_combo_calls_for_the_other_half(model, world, ids, unseen):
    checked = 0
    for commanders, cards in unseen:
        for half, other in map(ids, world.combos()):
            if half in cards and other in cards and checked < 8:
                rest = [card for card in cards if card != other]
                without = [card for card in rest if card != half]
                with_half = model.scores(commanders, rest)[other]
                assert with_half > model.scores(commanders, without)[other]
                assert model.reasons(commanders, rest, [other], limit=1) == [[half]]
                checked += 1
    assert checked >= 3


def test_a_commander_alone_gets_what_its_decks_play(model, accepted, world, ids):
    decks, [commander] = accepted.by_format()["commander"], ids(world.leaders[0].names)
    own = decks.take(np.flatnonzero(decks.leads[:, [commander]].toarray()))
    top = np.argsort(-model.scores([commander], []))[:20]
    assert own.card_counts()[top].mean() > 0.5 * len(own)


def test_an_unseen_commander_and_no_commander_are_answered(model, accepted, world, ids):
    decks, [commander] = accepted.by_format()["commander"], ids(world.leaders[0].names)
    others = decks.take(np.flatnonzero(decks.plays[:, [commander]].toarray() == 0))
    top = np.argsort(-fitted(others, accepted, model).scores([commander], []))[:20]
    assert ids([max(world.staples, key=world.staples.get)])[0] in top
    assert (model.scores([], [commander]) >= 0).sum() == (model.scores([commander], []) >= 0).sum()
    assert model.scores([], []).max() > 0


def test_a_stray_card_is_among_the_first_cuts(model, world, ids, unseen):
    commanders, cards = unseen[0]
    scores = model.scores(commanders, cards)
    stray = np.where(scores > 0, scores, np.inf).argmin()
    cards = [*cards, *ids([world.banned]), stray]
    keep = model.keep_scores(commanders, cards)
    assert keep[-2] == -np.inf
    assert np.isnan(keep[model.facts.is_basic[cards]]).all()
    assert keep[-1] < np.nanquantile(keep[:-2], 0.15)


def test_a_deck_in_the_corpus_does_not_vouch_for_itself(model):
    memory = model.memory
    commanders, cards = memory.commanders[0], memory.cards_of(np.array([0]))
    weight = np.where(np.arange(len(memory.weight)) == 0, 1e-3, memory.weight).astype(np.float32)
    muted = replace(model, memory=replace(memory, weight=weight))
    np.testing.assert_array_equal(*(m.keep_scores(commanders, cards) for m in (model, muted)))


def test_copies_of_a_precon_do_not_make_its_filler_look_good(model, accepted):
    decks = accepted.by_format()["commander"]
    commander, cards = decks.leads[[0]].indices, decks.plays[[0]].indices
    cards = cards[model.facts.is_legal[cards] & ~model.facts.is_basic[cards]]
    filler = cards[np.argsort(model.memory.card_counts[cards])[:5]]
    flooded = decks.take(np.r_[np.zeros(40, np.int64), np.arange(1, len(decks), 3)])

    def liking(weight):
        weights = pl.when(pl.int_range(pl.len()) < 40).then(weight).otherwise(1.0)
        weighted = replace(flooded, decks=flooded.decks.with_columns(weight=weights))
        return fitted(weighted, accepted, model).scores(commander, [])[filler].mean()

    without = liking(1e-6)
    assert liking(0.1) - without < (liking(1.0) - without) / 2


@pytest.mark.parametrize("size", [1, 3])
def test_a_tiny_corpus_suggests_what_it_has(model, accepted, size):
    decks = accepted.by_format()["commander"].take(slice(size))
    tiny = fitted(decks, accepted, model, lessons=100)
    commanders, cards = decks.leads[[0]].indices, decks.plays[[0]].indices
    suggested = np.flatnonzero(tiny.scores(commanders, []) > 0)
    assert len(suggested) > 20
    assert decks.card_counts()[suggested].all()
    assert np.nanmax(tiny.keep_scores(commanders, cards)) > 0
    assert len(tiny.reasons(commanders, cards[:9], suggested)) == len(suggested)
    assert (tiny.scores(commanders, decks.plays.indices) <= 0).all()


def test_a_format_without_decks_has_no_opinion(model, unseen):
    empty = Recommender.from_arrays(Recommender.empty(model.facts).to_arrays())
    assert set(empty.scores(*unseen[0])) == {0, -np.inf}
    assert not np.isfinite(empty.keep_scores(*unseen[0])).any()
    assert empty.reasons(*unseen[0], [1, 2]) == [[], []]


def test_fitting_twice_gives_the_same_model(model, accepted):
    decks = accepted.by_format()["commander"].take(slice(150))
    first, second = (fitted(decks, accepted, model, lessons=45).to_arrays() for _ in range(2))
    assert first["network.output"].any()
    np.testing.assert_equal(first, second)


def test_a_full_memory_keeps_every_commander(model, accepted, monkeypatch):
    monkeypatch.setattr(fit, "_REMEMBERED_DECKS", 100)
    memory = fitted(accepted.by_format()["commander"], accepted, model).memory
    assert len(memory.sizes) == 100
    assert set(memory.commanders.flat) == set(model.memory.commanders.flat)


def test_a_database_without_the_model_says_what_to_do():
    with pytest.raises(InputError, match="decklore build"):
        load_recommender(duckdb.connect(), "commander")


def test_scoring_imports_neither_scipy_nor_polars():
    code = "import sys, decklore.corpus.recommender; print({'scipy', 'polars'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
