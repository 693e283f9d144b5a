"""Real decks whose mana or bracket was once misread."""

import pytest

from decklore.advice.castable.chance import castable
from decklore.advice.castable.mana_odds import mana_odds
from decklore.cards.card_list import make_cards
from decklore.cards.catalog import Catalog
from decklore.cards.mtgjson import read_atomic_cards
from decklore.decks.brackets import lowest_bracket
from decklore.decks.files.reading import read_deck
from decklore.decks.groups import decklist
from decklore.odds import probability


@pytest.fixture(scope="module")
def read(shared):
    atomic = read_atomic_cards(shared / "cards" / "AtomicCards.json.xz")
    paths = [*shared.glob("faults/*.txt"), *shared.glob("faults/cases/*.txt")]
    texts = "".join(path.read_text(encoding="utf-8", errors="replace") for path in paths)
    named = {name: atomic[name] for name in atomic if name.partition(" // ")[0] in texts}
    catalog = Catalog.of(make_cards(named, []))
    return lambda name: (read_deck(shared / "faults" / f"{name}.txt", catalog).deck, catalog)


@pytest.mark.parametrize(
    ("name", "colour", "chance"),
    [
        ("land-by-type", "B", 0.607487),
        ("fetch-finds-dual", "U", 0.498129),
        ("mana-text", "W", 0.312431),
        ("tower-off-colour", "R", 0),
        ("cases/landcycling-land", "G", 0.312431),
        ("cases/could-produce", "G", 0.137085),
    ],
)
def test_sources_in_hand(read, name, colour, chance):
    answer = probability(f"produces:{colour} in hand", decklist(*read(name)))
    assert answer.probability == pytest.approx(chance, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "colour", "card", "chance"),
    [
        ("hybrid-pips", "W", "Boros Reckoner", 0.100577),
        ("split-cost", "W", "Dusk // Dawn", 0.306866),
        ("creature-only-mana", "U", "Counterspell", 0.007421),
        ("colourless-pip", "C", "Thought-Knot Seer", 0.210884),
        ("suspend-cost", "U", "Ancestral Vision", 0.225465),
    ],
)
def test_the_hardest_card(read, name, colour, card, chance):
    [row] = [row for row in mana_odds(read(name)[0], "commander").colours if row.colour == colour]
    assert (row.hardest_card, row.hardest_probability) == (card, pytest.approx(chance, abs=1e-6))


def test_one_forest_casts_no_double_green(read):
    deck, catalog = read("one-forest")
    assert deck.sources.counts() == {"R": 39, "G": 1}
    assert castable(deck)[catalog.require("Abundance")] == 0


@pytest.mark.parametrize(
    ("name", "bracket", "cards"),
    [
        ("land-denial", 4, "Armageddon; Cataclysm; Global Ruin; Winter Moon; Worldfire"),
        ("commander-denies-lands", 4, "Hokori, Dust Drinker"),
        ("commander-takes-turns", 2, "Medomai the Ageless"),
    ],
)
def test_brackets(read, name, bracket, cards):
    [reason] = lowest_bracket(read(name)[0].cards).reasons
    assert (reason.bracket, "; ".join(reason.cards)) == (bracket, cards)


@pytest.mark.parametrize(
    ("name", "card", "chance"),
    [
        ("filter-land", "Llanowar Elves", 0),
        ("filter-land", "Strangleroot Geist", 9 / 99),
        ("land-needs-another", "Llanowar Elves", 0),
        ("all-lands-get-type", "Hymn to Tourach", 9 / 99),
    ],
)
def test_lands_that_depend_on_other_lands(read, name, card, chance):
    deck, catalog = read(f"cases/{name}")
    assert castable(deck)[catalog.require(card)] == pytest.approx(chance)


def test_lands_on_the_backs_of_spells_are_land_drops(read):
    deck, catalog = read("cases/lands-on-backs")
    odds = mana_odds(deck, "commander")
    assert (odds.lands, odds.lands_on_backs) == (36, 6)
    [drop] = [drop for drop in odds.land_drops if drop.turn == 3]
    asked = probability("land >= 3 by 3", decklist(deck, catalog))
    assert [drop.probability, asked.probability] == pytest.approx([0.780493] * 2, abs=1e-6)
