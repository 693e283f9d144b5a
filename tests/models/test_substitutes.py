from itertools import permutations

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from scipy.sparse import csr_array

from decklore.cards.frame import with_names
from decklore.cards.rules_text import card_phrases, plain_text
from decklore.measures import SAME_JOB, substitutes
from decklore.measures.profiles import card_columns, coherence
from decklore.measures.substitutes import CardFeatures, similar_cards
from decklore.pipeline import substitutes as build_step
from decklore.store.folder import DataFolder
from tests.models.invented import card, deck, frame, matrix

DRAINS = "Whenever a Wizard dies, each opponent loses {} life and you gain 1 life."
CARDS = frame(
    card("Leech", DRAINS.format(1), "Creature", "B"),
    card("Tick", DRAINS.format(2), "Creature", "B", mana_value=3.0),
    card("Unplayed", DRAINS.format(1), "Enchantment", "B"),
    card("Outlaw", DRAINS.format(1), "Creature", "B", commander_legality="banned"),
    card("Jolt", "Jolt deals 5 damage to any target.", identity="R"),
    card("Zap", "Zap deals 5 damage to any target. Scry 3.", "Sorcery", "R"),
    card("Stone", "{T}: Add {B} or {R}.", "Artifact", "BR"),
    card("Bog", "({T}: Add {B} or {R}.)", "Land — Swamp Mountain", "BR"),
    card("Fen", "This land enters tapped.\n{T}: Add {B} or {R}.", "Land", "BR"),
    card("Shore", "({T}: Add {W} or {U}.)", "Land — Plains Island", "WU"),
    card("Swamp", "({T}: Add {B}.)", "Basic Land — Swamp", "B"),
)
PLAYED = [name for name in CARDS["name"] if name != "Unplayed"]
DECKS = matrix(CARDS, [deck(*PLAYED[start::step]) for start in range(3) for step in (1, 2, 3)])


@pytest.fixture(scope="module")
def features():
    return CardFeatures.of(CARDS)


def answers(features, format="commander"):
    found = {}
    for row in with_names(similar_cards(DECKS, features, format), CARDS).iter_rows(named=True):
        found.setdefault(row["card"], {})[row["other"]] = row["score"]
        assert row["rank"] == len(found[row["card"]])
    return found


def test_the_card_that_does_the_same_job_comes_first(features):
    found = answers(features)
    for asked, twin in (("Leech", "Tick"), ("Jolt", "Zap"), ("Unplayed", "Leech")):
        same_job = [other for other, score in found[asked].items() if score >= SAME_JOB]
        assert same_job[0] == twin
    assert found["Leech"]["Jolt"] < SAME_JOB / 2


def test_a_land_is_replaced_by_a_land_and_its_colours_matter(features):
    found = answers(features)
    assert list(found["Fen"]) == ["Bog", "Shore"]
    assert not {"Bog", "Fen", "Shore"} & set(found["Stone"])


def test_any_card_may_be_asked_about_but_answers_are_played_and_legal(features):
    found = answers(features)
    assert set(found) == set(CARDS["name"])
    assert set().union(*found.values()) == set(PLAYED) - {"Outlaw", "Swamp"}
    assert "Outlaw" in answers(features, "duel")["Leech"]


def test_cards_without_rules_are_told_apart_by_their_outline():
    bodies = {"Cub": "2", "Giant": "7", "Pup": "2"}
    cards = frame(*(card(n, "", "Creature", power=p, toughness=p) for n, p in bodies.items()))
    similar = similar_cards(matrix(cards, [deck(*bodies)]), CardFeatures.of(cards), "commander")
    assert with_names(similar, cards).filter(card="Cub")["other"].to_list() == ["Pup", "Giant"]


def test_a_large_corpus_answers_only_with_cards_in_twenty_decks():
    counts = np.repeat([0, 19, 20], 2_000)
    assert counts[substitutes._well_played(counts)].tolist() == [20] * 2_000


def test_scores_equal_the_formula_pair_by_pair(features):
    weights = np.random.default_rng(0).random(features.phrases.holders.shape[1])
    holds, plays = features.phrases.holders.toarray(), DECKS.plays.toarray().T.astype(int)
    spells, blend = np.arange(7), substitutes._SPELLS
    [(_, scores)] = substitutes._scores(
        spells, spells, features, weights, card_columns(DECKS), blend
    )
    roles = [set()] * 4 + [{"removal"}] * 2 + [{"ramp"}]
    types = ["Creature"] * 2 + ["Enchantment", "Creature"] + ["Instant"] * 2 + ["Artifact"]
    for a, b in permutations(spells.tolist(), 2):
        shared = weights @ (holds[a] * holds[b])
        cosine = plays[a] @ plays[b] / np.sqrt(max(plays[a].sum() * plays[b].sum(), 1))
        colours = set(CARDS["identity"][a]), set(CARDS["identity"][b])
        costs = CARDS["mana_value"][a] + 1, CARDS["mana_value"][b] + 1
        expected = (
            blend.covers * np.sqrt(shared / (weights @ holds[a]))
            + blend.covered * (shared / (weights @ holds[b])) ** 2
            + blend.together * np.sqrt(cosine)
            + blend.traits["colours"] * len(set.intersection(*colours)) / len(set.union(*colours))
            + blend.traits["cost"] * min(costs) / max(costs)
            + blend.traits["types"] * (types[a] == types[b])
            + blend.traits["roles"] * (roles[a] == roles[b])
        )
        assert scores[a, b] == pytest.approx(expected, abs=1e-5)


def test_coherence_is_the_shrunk_mean_cosine_of_a_phrases_cards():
    random = np.random.default_rng(0)
    holders = random.random((12, 30)) < 0.3
    profiles = random.standard_normal((12, 4)).astype(np.float32)
    centred = profiles - profiles.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    expected = []
    for cards in map(np.flatnonzero, holders.T):
        cosines = [centred[a] @ centred[b] for a, b in permutations(cards, 2)]
        expected.append(max(np.mean(cosines or 0), 0) * len(cards) / (len(cards) + 10))
    found = coherence(csr_array(holders, dtype=np.float32), profiles)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_card_names_itself_with_a_tilde():
    text = "When Ana, the Bold enters, Ana fights. (Ana is brave.) This creature can't block."
    cards = frame(card("Ana, the Bold", text, "Legendary Creature"))
    assert plain_text(cards).to_list() == ["when ~ enters, ~ fights. ~ can't block."]


TEXTS = st.lists(
    st.sampled_from(["draw", "cards", "2", "{G}", ".", "\n", "(", ")", '"', ":", "é", "//", "a"])
).map(" ".join)


@settings(max_examples=15)
@given(TEXTS, TEXTS)
def test_a_cards_phrases_do_not_depend_on_its_neighbours(text, other):
    def phrases(*texts):
        cards = frame(*(card("Test", one) for one in texts))
        return card_phrases(cards, cards["keywords"]).holders.toarray()

    alone, among = phrases(text, text), phrases(other, text, other, text)
    assert among[1].tolist() == among[3].tolist()
    assert among[1].sum() == alone[0].sum()


def test_a_sampled_corpus_gives_the_same_tables_twice(features, monkeypatch):
    monkeypatch.setattr(build_step, "_MOST_DECKS", 5)
    first, second = (build_step.substitute_tables({"cedh": DECKS}, features, map) for _ in "12")
    for table, again in zip(first, second, strict=True):
        assert table["format"].unique().to_list() == ["cedh"]
        assert_frame_equal(table, again, check_exact=True)


@pytest.mark.parametrize("names", [None, ["Swamp"], ["Leech"]])
def test_a_corpus_with_next_to_nothing_still_builds(features, names):
    by_format = {"commander": matrix(CARDS, [deck(*names)])} if names else {}
    similar, quality = build_step.substitute_tables(by_format, features, map)
    expected = {"Leech"} & set(names or [])
    assert set(with_names(similar, CARDS)["other"]) == expected
    assert set(with_names(quality, CARDS)["card"]) == expected


def test_the_build_finds_the_planted_substitutes(world, built):
    with duckdb.connect(DataFolder(built).database, read_only=True) as database:
        best = database.sql(
            f"select card, other from similar_cards where format = 'commander' "
            f"and rank <= 3 and score >= {SAME_JOB}"
        ).fetchall()
        quality = dict(
            database.sql(
                "select card, quality from card_quality where format = 'commander'"
            ).fetchall()
        )
    assert set(world.substitutes) <= set(best)
    assert [pair for pair in world.substitutes if quality[pair[0]] <= quality[pair[1]]] == []
