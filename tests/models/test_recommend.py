from dataclasses import replace
from datetime import date
from itertools import count, islice

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from decklore.corpus.recommender import load_recommender
from decklore.measures.recommend import fit
from decklore.measures.recommend.lists import edhrec_lists
from decklore.measures.recommend.packing import pack, unpack
from decklore.measures.similarity.card_text import card_text
from decklore.pipeline.accept.accepted import accept_decks
from decklore.pipeline.stages.downloads import Downloads, load_downloads
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database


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
        ranker = fit.fit_ranker(decks, edhrec, cards, facts)
        return fit.recommenders(decks, edhrec, cards, facts, ranker)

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


def preference(model, world, ids, leader):
    """The mean chance of its archetype's cards, over that of other archetypes' in its colours."""
    chances = model.score(ids(leader.names), []).chances
    others = [
        name for key, names in world.archetypes.items() if key != leader.archetype for name in names
    ]
    own, others = chances[ids(world.archetypes[leader.archetype])], chances[ids(others)]
    return own.mean() / others[others > 0].mean()


def test_a_commander_without_decks_or_counts_borrows_from_those_like_it(
    fitted, accepted, world, ids
):
    leader, decks = world.leaders[1], accepted.by_format()["commander"]
    others = np.flatnonzero(decks.leads[:, ids(leader.names)].sum(axis=1) == 0)
    model = fitted(decks.take(others[::5]))["commander"]
    assert model.score(ids(leader.names), []).commander_decks == 0
    assert preference(model, world, ids, leader) > 3


def test_counts_alone_are_enough(fitted, accepted, downloads, world, ids):
    model = fitted(accepted.matrix.take(np.arange(0)), downloads)["commander"]
    for leader in world.deckless_leaders:
        assert model.score(ids(leader.names), []).edhrec_decks > 0
        assert preference(model, world, ids, leader) > 3


def test_half_of_a_pair_calls_for_the_other_and_is_its_reason(model, world, ids, unseen):
    for pair in world.combos("B"):
        half, other = ids(pair)
        commanders, cards = next(
            deck
            for deck in unseen
            if {half, other}.isdisjoint(deck[1]) and model.score(*deck).chances[other] > 0
        )
        scores = model.score(commanders, [*cards, half])
        assert scores.chances[other] > 2 * model.score(commanders, cards).chances[other]
        assert scores.reasons([other])[0].cards[0] == half


def test_a_staple_is_given_no_cards_as_reasons(model, world, ids, unseen):
    staples = ids([name for name, share in world.staples.items() if share > 0.4])
    reasons = [each for deck in unseen[:5] for each in model.score(*deck).reasons(staples)]
    assert reasons
    assert [each.cards for each in reasons if each.cards] == []


def test_a_card_of_another_archetype_is_the_first_cut(model, world, ids, unseen):
    firsts = []
    for commanders, cards in unseen:
        chances = model.score(commanders, cards).chances
        strangers = [c for names in world.archetypes.values() for c in ids(names) if chances[c] > 0]
        if (stranger := min(strangers, key=chances.__getitem__)) not in cards:
            fit = model.score(commanders, [*cards, stranger]).fit
            firsts.append(np.sum(fit[cards] < fit[stranger]) < 5)
    assert np.mean(firsts) > 0.7


def test_a_card_newer_than_all_lists_is_not_scored_low_for_its_age(accepted, unseen):
    decks = accepted.by_format()["commander"]
    decks = decks.take(np.arange(0, len(decks), 4))
    cards = accepted.cards
    is_new = (np.arange(cards.height) % 7 == 0) & (decks.leads.sum(axis=0) == 0)
    is_new &= ~cards["is_land"].to_numpy()
    cards = cards.with_columns(
        released=pl.when(pl.Series(is_new)).then(date(2099, 1, 1)).otherwise("released")
    )
    plays = csr_array(decks.plays * ~is_new)
    plays.eliminate_zeros()
    decks = replace(decks, plays=plays)
    edhrec = edhrec_lists(Downloads().edhrec_commanders, Downloads().edhrec_cards, cards)
    facts = fit.fit_card_facts(decks, edhrec, cards, card_text(cards))
    ranker = fit.fit_ranker(decks, edhrec, cards, facts)
    model = fit.recommenders(decks, edhrec, cards, facts, ranker)["commander"]

    given = sum(model.score(*deck).chances[is_new].sum() for deck in unseen)
    played = sum(is_new[held].sum() for _, held in unseen)
    # This world has too few cards for their text to predict a share more closely.
    assert 1 / 3 < given / played < 3

    is_spell, cut, held = ~cards["is_land"].to_numpy(), [], []
    for leaders, own in unseen:
        spells = np.array(own)[is_spell[own]]
        cut += spells[np.argsort(model.score(leaders, own).fit[spells])[:5]].tolist()
        held += spells.tolist()
    assert is_new[cut].mean() < 1.5 * is_new[held].mean()
