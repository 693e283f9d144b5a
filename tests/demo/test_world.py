from collections import Counter
from datetime import date
from itertools import islice

import pytest

from decklore.decks.rules import Deck, find_problems
from decklore.errors import InputError
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.known_world import KnownWorld

WORLD = KnownWorld()
DECKS = list(WORLD.decks())


def catalog_of(world, directory):
    world.store_cards(DataFolder(directory))
    return load_catalog(DataFolder(directory))


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    return catalog_of(WORLD, tmp_path_factory.mktemp("cards"))


def reasons(deck, catalog):
    """What the rules have against a deck, a banned card aside."""
    quantities = deck.cards | dict.fromkeys(deck.commanders, 1)
    if not all(map(catalog.find, quantities)):
        return ["unknown_card"]
    cards = {catalog.find(name): quantity for name, quantity in quantities.items()}
    problems = find_problems(Deck([*map(catalog.find, deck.commanders)], cards), deck.format)
    return [problem.reason for problem in problems if problem.reason != "banned"]


def share(name, decks):
    return sum(name in deck.cards for deck in decks) / len(decks)


def test_a_deck_depends_on_the_seed_and_its_number_alone():
    assert list(islice(KnownWorld(10**9).decks(), 100)) == DECKS[:100]
    assert KnownWorld().deck(700) == DECKS[700] != KnownWorld(seed=1).deck(700)


def test_only_the_decks_meant_to_be_illegal_are(catalog):
    found, seen = {}, set()
    for deck in [*DECKS, *WORLD.precons]:
        content = frozenset([*deck.commanders, *deck.cards]), deck.commanders[0]
        if faults := ["duplicate"] if content in seen else reasons(deck, catalog):
            found[deck.source_id] = faults
        seen.add(content)

    assert found == {source_id: [reason] for source_id, reason in WORLD.illegal.items()}
    assert len(set(WORLD.illegal.values())) == 6


def test_a_world_with_a_long_tail_and_tournaments_is_legal_too(tmp_path):
    world = KnownWorld(seed=3, tail=3000, tournaments=0.5)
    catalog = catalog_of(world, tmp_path)
    decks = [world.deck(number) for number in range(100, 400)]

    assert not any(reasons(deck, catalog) for deck in decks)
    assert len(catalog.cards) > 3000
    assert {deck.format for deck in decks if deck.standing} == {"cedh", "duel"}
    assert {deck.format for deck in decks if not deck.standing} == {"commander"}


def test_a_tail_past_the_supply_of_names_is_refused():
    with pytest.raises(InputError, match="38,400"):
        KnownWorld(tail=10**6)


def test_cards_read_back_as_real_ones_do(catalog):
    assert {card.name for card in catalog.cards} == set(WORLD.cards)
    assert {card.name for card in catalog.cards if card.is_game_changer} == {*WORLD.game_changers}
    assert catalog.find(WORLD.banned).commander_legality == "banned"
    assert all(card.produces for card in catalog.cards if card.is_land)
    assert (catalog.find("Ebb/Eddy").mana_value, catalog.find("Ebb").layout) == (5, "split")
    assert catalog.find("Mire Strangler").produces == "B"
    for usual, other in WORLD.substitutes:
        assert catalog.find(usual).mana_value < catalog.find(other).mana_value


def test_no_deck_is_older_than_its_cards(catalog):
    released = {card.name: card.released for card in catalog.cards}
    assert len(set(released.values())) > 1
    assert all(released.get(name, date.min) <= d.updated for d in DECKS for name in d.cards)


def test_combos_come_together_and_substitutes_apart():
    def overlap(pair):
        held = Counter(sum(name in deck.cards for name in pair) for deck in DECKS)
        return held[2] / (held[1] + held[2])

    assert min(map(overlap, WORLD.combos())) > 0.75
    assert max(map(overlap, WORLD.substitutes)) < 0.1


def test_one_card_rises_and_another_falls():
    early = [deck for deck in DECKS if deck.updated.year == 2022]
    late = [deck for deck in DECKS if deck.updated.year == 2025]

    assert share(WORLD.rising, early) < 0.02 < 0.3 < share(WORLD.rising, late)
    assert share(WORLD.falling, late) < 0.2 < 0.4 < share(WORLD.falling, early)


def test_filling_a_folder_stores_every_deck_and_marks_it_as_invented(tmp_path):
    folder = DataFolder(tmp_path)
    KnownWorld(70).fill(folder)

    assert folder.is_demo
    assert RawStore(folder).current()["source_id"].to_list() == [d.source_id for d in DECKS[:70]]
