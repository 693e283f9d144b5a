"""What brews and plans aim at within their limits: themes, the bracket, value and coherence."""

from dataclasses import replace

import pytest
from msgspec import structs

from decklore import DeckloreError, InputError
from decklore.advice.advise import advise
from decklore.advice.brew import brew
from decklore.advice.context import Basis
from decklore.corpus.arguments import find_deck, find_limits
from tests.corpus.decks import MORWEN, as_file, changed

COMBO = ["Crimson Covenant", "Leech King's Chalice"]
ANY_NUMBER = "A deck can have any number of cards named ~."
NO_GRAVEYARDS = "If a card would be put into a graveyard from anywhere, exile it instead."


def added(advice):
    return {swap["add"] for swap in advice["swaps"]}


@pytest.fixture(scope="module")
def likely(corpus, facts, world):
    """Morwen's likeliest spells that have no role and are in no combo."""
    avoid = {*world.game_changers, *(name for pair in world.combos() for name in pair)}
    names = corpus.recommend(MORWEN, limit=60)["card"]
    return [name for name in names if not facts[name]["roles"] and name not in avoid]


@pytest.fixture(scope="module")
def strays(deck, world):
    """Spells of other themes, which a plan for Morwen is glad to cut."""
    return [
        name
        for theme in ("discard", "artifacts")
        for name in [name for name in world.archetypes[theme] if name not in deck][:3]
    ]


@pytest.fixture(scope="module")
def weak(deck, likely, strays):
    missing = [name for name in likely if name in deck][: len(strays)]
    return {name: n for name, n in deck.items() if name not in missing} | dict.fromkeys(strays, 1)


@pytest.fixture
def suppose(corpus):
    """Brew, or advise on `cards`, as if some cards or the evidence were different."""

    def answer(printed, cards=(), known=None, swaps=None, **limits):
        others = [structs.replace(c, **printed.get(c.name, {})) for c in corpus.catalog.cards]
        catalog = corpus.catalog.with_cards(others)
        deck, parsed = find_deck(catalog, MORWEN, cards), find_limits(catalog, **limits)
        evidence = corpus.adviser._evidence(deck, "commander")
        evidence = replace(evidence, catalog=catalog, **known or {})
        return advise(deck, parsed, evidence, 12, swaps) if cards else brew(deck, parsed, evidence)

    return answer


def test_a_brew_follows_and_names_a_theme(corpus, ask, world):
    plain, themed = (
        corpus.brew(MORWEN),
        ask("brew", MORWEN, "--theme", "reanimation", "--json").json,
    )
    assert plain["themes"][0] == corpus.theme("aristocrats")["theme"]
    assert themed["themes"] == [corpus.theme("reanimation")["theme"]]
    # The world's themes are small, so the brew takes all that its colours allow.
    wanted = {name for name in world.archetypes["reanimator"] if world.cards[name].fits("B")}
    assert wanted <= themed["cards"].keys()
    assert len(wanted & plain["cards"].keys()) < len(wanted) / 2
    with pytest.raises(InputError, match="The nearest are"):
        corpus.brew(MORWEN, theme="no such thing")


def test_a_theme_outside_the_colours_is_said_to_be(corpus):
    answer = corpus.brew(MORWEN, theme="elves")
    assert any("Within its colours the deck comes to only" in note for note in answer["notes"])
    assert corpus.check(MORWEN, answer["cards"])["problems"] == []


def test_a_plan_moves_towards_a_theme_only_if_asked(corpus, weak, world):
    wanted = set(world.archetypes["reanimator"])
    plain, themed = corpus.advise(MORWEN, weak), corpus.advise(MORWEN, weak, theme="reanimation")
    assert plain["themes"][0] == corpus.theme("aristocrats")["theme"]
    assert len(added(themed) & wanted) >= 5 > len(added(plain) & wanted)


def test_a_plan_stays_in_the_decks_bracket_and_suggestions_say_if_they_would_not(corpus, weak):
    cards = changed(weak, COMBO[:1])
    advice = corpus.advise(MORWEN, cards, swaps=30, limit=60)
    assert corpus.check(MORWEN, advice["cards"])["lowest_bracket"] <= 2
    raises = {add["card"]: add for add in advice["adds"] if add["raises_bracket_to"]}
    assert {COMBO[1], "Whispered Bargain"} <= raises.keys()
    for name, add in raises.items():
        bracket = corpus.check(MORWEN, changed(cards, [name]))["lowest_bracket"]
        assert f"raise the deck to bracket {bracket}" in add["reason"]
    assert COMBO[1] in added(corpus.advise(MORWEN, cards, swaps=30, bracket=4))
    kept = corpus.advise(MORWEN, cards, keep=COMBO[1])
    assert "The cards to keep raise the deck to bracket 3." in kept["notes"]


@pytest.mark.parametrize(
    ("text", "casual", "strong"),
    [
        ("Search your library for a card, put it into your hand, then shuffle.", 1, 7),
        ("Take an extra turn after this one.", 1, 9),
    ],
)
def test_a_bracket_is_an_aim(suppose, likely, text, casual, strong):
    printed = {name: {"rules_text": text} for name in likely[:9]}
    counts = [len(printed.keys() & suppose(printed, bracket=n).cards) for n in (2, 4)]
    assert counts[0] == casual
    assert strong - 2 <= counts[1] <= strong
    assert printed.keys() & suppose(printed, bracket=2, keep=likely[:3]).cards == {*likely[:3]}


def test_a_plan_cuts_the_extra_turns_that_its_bracket_does_not_allow(suppose, weak, strays):
    printed = {name: {"rules_text": "Take an extra turn after this one."} for name in strays[:5]}
    assert sum(cut.required for cut in suppose(printed, weak, bracket=3).cuts) == 2


def test_an_expensive_card_is_not_cut_for_being_rare(suppose, weak):
    cut = max(suppose({}, weak).cuts[:4], key=lambda cut: cut.score).card
    advice = suppose({cut: {"price_usd": 400}}, weak)
    assert cut in advice.cards
    assert cut not in [each.card for each in advice.cuts]


def test_a_swap_earns_its_price(suppose, weak):
    add = suppose({}, weak, budget=60).swaps[0].add
    assert add not in suppose({add: {"price_usd": 45}}, weak, budget=60).cards
    assert add in suppose({add: {"price_usd": 45}}, weak, budget=60, owned=[add]).cards


def test_few_decks_justify_fewer_swaps(suppose, deck):
    many, few = (
        suppose({}, deck, {"weight": 0.1, "basis": Basis(commander_decks=n)}, swaps=40)
        for n in (5000, 2)
    )
    assert len(many.swaps) > len(few.swaps)


def test_a_card_does_not_join_those_that_it_would_shut_off(suppose, likely, weak):
    hoser = next(name for name in likely if name not in weak)
    harmless = {hoser: {"rules_text": "", "types": ("Enchantment",)}}
    printed = {hoser: harmless[hoser] | {"rules_text": NO_GRAVEYARDS}}
    assert hoser in suppose(harmless).cards
    assert hoser not in suppose(printed).cards
    assert hoser in [add.card for add in suppose(harmless, weak).adds]
    advice = suppose(printed, weak)
    assert hoser not in [*advice.cards, *(add.card for add in advice.adds)]


def test_half_of_a_package_comes_only_with_the_other(suppose, corpus, likely):
    half, other = map(corpus.catalog.require, likely[:2])
    known = {"other_halves": lambda card: [other] if card == half else []}
    assert {half.name, other.name} <= suppose({}, known=known).cards.keys()
    assert half.name not in suppose({}, known=known, exclude=other.name).cards


def test_the_halves_of_packages_are_found(corpus):
    halves = corpus.adviser._other_halves("commander", corpus.catalog.require("Sudden Rewind"))
    assert [card.name for card in halves] == ["Echoing Scepter"]


def test_a_decks_links_are_its_cards_partners_in_either_direction(corpus, deck):
    held = find_deck(corpus.catalog, MORWEN, deck)
    names, expected = {card.name for card in held.cards}, {}
    for card, other, score, rank in corpus.sql(
        "select card, other, score, rank from synergies "
        "where format = 'commander' and relation = 'partners' and rank <= 10"
    ).rows():
        if (card in names) != (other in names):
            pair = (card, other) if card in names else (other, card)
            expected.setdefault(pair, []).append((score, rank))
    links = corpus.adviser._partners("commander").links(held)
    assert {(link.card.name, link.other): (link.score, link.mutual_rank) for link in links} == {
        pair: (max(found)[0], max(rank for _, rank in found) if found[1:] else 11)
        for pair, found in expected.items()
    }
    assert [link.score for link in links] == sorted((link.score for link in links), reverse=True)
    assert min(link.mutual_rank for link in links) < 11


def test_copies_go_up_to_the_usual_number_as_the_budget_allows(suppose, likely):
    name = likely[0]
    printed = {name: {"rules_text": ANY_NUMBER, "price_usd": 4}}
    assert suppose(printed).cards[name] == 25
    for keep in (name, None):
        answer = suppose(printed, budget=100, keep=keep)
        assert 7 <= answer.cards[name] < 25
        assert answer.price <= 100
    with pytest.raises(DeckloreError, match="not enough") as refusal:
        suppose(printed, budget=12, keep=name)
    least = float(str(refusal.value).partition("at least $")[2].partition(",")[0])
    assert suppose(printed, budget=least, keep=name).cards[name] == 1


def test_too_few_swaps_are_named_as_the_obstacle(corpus, deck):
    cards = changed(deck, ["Vault of Sparks", "Whispered Bargain"])
    notes = " ".join(corpus.advise(MORWEN, cards, bracket=2, swaps=1)["notes"])
    assert "`--swaps 2` meets them" in notes
    assert "cannot be met" not in notes


def test_a_reason_takes_few_lines_at_80_columns(ask, weak, tmp_path, monkeypatch):
    monkeypatch.setattr("decklore.cli.console.out.width", 80)
    text = ask("advise", as_file(tmp_path / "deck.txt", MORWEN, weak)).out
    plan = text.partition("Plan: ")[2].partition("\n\n")[0].splitlines()[1:]
    assert max(map(len, plan)) <= 80
    assert 0 < len(plan) <= 4 * sum(" -> " in line for line in plan)
