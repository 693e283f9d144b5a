from itertools import permutations

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.cards.frame import with_names
from decklore.cards.text.abilities import card_abilities
from decklore.cards.text.functions import card_functions
from decklore.cards.text.normalise import plain_text
from decklore.cards.text.phrases import wording_phrases
from decklore.measures import SAME_JOB
from decklore.measures.similarity import substitutes
from decklore.measures.similarity.card_text import TEXT_COLUMNS, card_text
from decklore.measures.similarity.card_vectors import coherence
from decklore.measures.similarity.likeness import LEAST_LAND_SCORE, unpack_entries
from decklore.measures.similarity.substitutes import SETTINGS, compare_cards, likeness, play_counts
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


def answers(cards=CARDS, played=PLAYED, format="commander"):
    counts = {format: cards["name"].is_in(played).to_numpy().astype(float)}
    text, vectors = card_text(cards.select(TEXT_COLUMNS)), np.ones((cards.height, 1))
    found = {}
    similar = compare_cards(counts, cards, text, vectors).similar
    for row in with_names(similar, cards).iter_rows(named=True):
        found.setdefault(row["card"], {})[row["other"]] = row["score"]
        assert row["rank"] == len(found[row["card"]])
    return found


def test_the_card_that_does_the_same_job_comes_first():
    found = answers()
    for asked, twin in (("Leech", "Tick"), ("Jolt", "Zap"), ("Unplayed", "Leech")):
        same_job = [other for other, score in found[asked].items() if score >= SAME_JOB]
        assert same_job[0] == twin
    assert found["Leech"].get("Jolt", 0) < SAME_JOB / 2


def test_a_land_is_replaced_by_a_land_and_its_colours_matter():
    found = answers()
    assert list(found["Fen"]) == ["Bog", "Shore"]
    assert not {"Bog", "Fen", "Shore"} & set(found["Stone"])


def test_any_card_may_be_asked_about_but_answers_are_played_and_legal():
    found = answers()
    assert set(found) == set(CARDS["name"])
    assert set().union(*found.values()) == set(PLAYED) - {"Outlaw", "Swamp"}
    assert "Outlaw" in answers(format="duel")["Leech"]


def test_cards_without_rules_are_told_apart_by_their_outline():
    bodies = {"Cub": "2", "Giant": "7", "Pup": "2"}
    cards = frame(*(card(n, "", "Creature", power=p, toughness=p) for n, p in bodies.items()))
    assert list(answers(cards, list(bodies))["Cub"]) == ["Pup", "Giant"]


def test_the_job_counts_for_more_than_the_way_it_is_paid_for():
    overload = "\nOverload {6}{U} (You may cast this spell for its overload cost. If you do, ...)"
    cards = frame(
        card("Rift", "Return target nonland permanent to its owner's hand." + overload),
        card("Blast", "Destroy target artifact you don't control." + overload),
        card("Tide", "Return all creatures to their owners' hands."),
    )
    assert list(answers(cards, ["Blast", "Tide"])["Rift"]) == ["Tide", "Blast"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add {B}{B}{B}.", {"adds mana", "adds several mana", "adds much mana", "ramps"}),
        ("{1}, {T}: Add {W}{B}.", {"adds mana", "ramps"}),
        ("Red spells you cast cost {1} less to cast.", {"makes spells cheaper"}),
        ("This spell costs {1} less to cast for each Elf.\nFlashback {2}{R}", set()),
        ("Exile target creature card from a graveyard.", {"exiles a graveyard"}),
        (
            "Destroy target creature. Its controller creates a 3/3 green Ape creature token.",
            {"kills a creature", "answers one threat"},
        ),
        ("Whenever a Wizard dies, each opponent loses 1 life.", {"drains", "uses a death"}),
    ],
)
def test_jobs_are_what_a_card_is_played_for(text, expected):
    jobs, _ = card_functions(card_abilities(frame(card("Test", text, "Enchantment"))))
    assert set(jobs["function"]) == expected


def test_edhrec_makes_up_the_decks_that_commander_lacks():
    rates, decks = csr_array(np.eye(2, CARDS.height)), matrix(CARDS, [deck("Leech")] * 2)
    counts = play_counts({"commander": decks, "duel": decks}, rates)
    lacking = SETTINGS.enough_decks - 2
    assert counts["commander"][:3].tolist() == [2 + lacking / 2, lacking / 2, 0]
    assert counts["duel"][:3].tolist() == [2, 0, 0]


def test_a_large_corpus_answers_only_with_cards_in_twenty_decks():
    counts = np.repeat([0, 19, 20], 2_000)
    assert counts[substitutes._well_played(counts)].tolist() == [20] * 2_000


def test_scores_equal_the_formula_pair_by_pair():
    text, spells, weights = card_text(CARDS), np.arange(7), SETTINGS.spells
    vectors = np.random.default_rng(0).standard_normal((CARDS.height, 3))
    [scores] = likeness(spells, spells, CARDS, text, vectors, weights)

    def overlap(phrases, a, b, power):
        holds = phrases.toarray()[spells]
        rarity = np.log1p(len(spells) / (np.count_nonzero(holds, axis=0) + 1)) ** power
        mine, theirs = (rarity @ holds[each] ** 2 + 1e-6 for each in (a, b))
        shared = rarity @ (holds[a] * holds[b])
        return shared / mine**0.65 / theirs**0.35, shared / mine, shared / min(mine, theirs)

    for a, b in permutations(spells.tolist(), 2):
        jobs, covered, _ = overlap(text.functions, a, b, 1)
        wording, _, contained = overlap(text.wording, a, b, 2)
        mine, theirs = set(CARDS["identity"][a]), set(CARDS["identity"][b])
        costs = CARDS["mana_value"][a] + 1, CARDS["mana_value"][b] + 1
        traits = (
            weights.contained * contained**2
            + weights.card_vectors
            * vectors[a]
            @ vectors[b]
            / np.linalg.norm(vectors[[a, b]], axis=1).prod()
            + weights.colours * len(mine & theirs) / np.sqrt(len(mine) * len(theirs))
            + weights.types * (CARDS["type_line"][a] == CARDS["type_line"][b])
            + weights.cost * min(costs) / max(costs)
        )
        expected = (
            weights.jobs * jobs
            + weights.wording * wording
            + weights.gist * overlap(text.gist, a, b, 2)[0]
            + weights.outline * overlap(text.outline, a, b, 2)[0]
            + traits * (covered if text.functions[[a]].nnz else 1)
        )
        assert scores[a, b] == pytest.approx(expected, abs=1e-4)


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
        return wording_phrases(cards).toarray()

    alone, among = phrases(text, text), phrases(other, text, other, text)
    assert among[1].tolist() == among[3].tolist()
    assert among[1].sum() == alone[0].sum()


@pytest.mark.parametrize("played", [[], ["Swamp"], ["Leech"]])
def test_a_corpus_with_next_to_nothing_still_builds(played):
    assert set().union(*answers(played=played).values()) == {"Leech"} & set(played)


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


def test_the_stored_likeness_has_every_score_that_could_be_offered():
    counts = {"commander": CARDS["name"].is_in(PLAYED).to_numpy().astype(float)}
    text, vectors = card_text(CARDS.select(TEXT_COLUMNS)), np.ones((CARDS.height, 1))
    similar, stored, offers = compare_cards(counts, CARDS, text, vectors)
    by_position = {position: (other, bonus) for _, other, position, bonus in offers.rows()}
    found = {}
    for card_id, power, entries in stored.rows():
        for position, value in zip(*unpack_entries(entries), strict=True):
            other, bonus = by_position[position]
            found[card_id, other] = (value + bonus) ** power
    good = similar.filter(similar["score"] >= LEAST_LAND_SCORE).select(
        "card_id", "other_id", "score"
    )
    assert 5 < good.height <= len(found) < similar.height
    for card_id, other, score in good.rows():
        assert found[card_id, other] == pytest.approx(score, abs=2e-4)
