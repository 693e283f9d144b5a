import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from decklore.decks.files.reading import read_deck
from decklore.decks.files.writing import deck_text, write_deck
from decklore.decks.rules import Deck
from tests.readers.pool import AWKWARD, BLUE_PARTNER, COMPANION, OTHER_RED, PLAIN, RED, RED_PARTNER

ENDINGS = [".txt", "", ".CSV", ".dek", ".mtgo.txt"]


@pytest.mark.parametrize("ending", ENDINGS)
@given(
    leaders=st.sampled_from([[RED], [BLUE_PARTNER, RED_PARTNER], [COMPANION]]),
    cards=st.dictionaries(st.sampled_from([*PLAIN, *AWKWARD, OTHER_RED]), st.integers(1, 3)),
    has_companion=st.booleans(),
)
def test_a_written_deck_reads_back_unchanged(save, catalog, ending, leaders, cards, has_companion):
    cards |= dict.fromkeys(leaders, 1)
    cards["Mountain"] = 100 - sum(cards.values())
    deck = Deck(
        commanders=[catalog.require(name) for name in leaders],
        cards={catalog.require(name): copies for name, copies in cards.items()},
        companion=catalog.require(COMPANION) if has_companion and COMPANION not in cards else None,
    )
    path = save("").with_name(f"deck{ending}")
    write_deck(deck, path)
    assert read_deck(path, catalog).deck == deck


def test_each_program_gets_names_and_marks_as_it_spells_them(catalog, tmp_path):
    leader, companion, faces = map(catalog.require, (RED, COMPANION, "Smoke"))
    split = replace(faces, card_id=-1, name="Fire // Ice", layout="split")
    deck = Deck([leader], {leader: 1, replace(faces, layout="modal_dfc"): 1, split: 2}, companion)
    assert deck_text(deck) == (
        f"2 Fire // Ice\n1 Smoke\n\nCompanion\n1 {COMPANION}\n\nCommander\n1 {RED}\n"
    )
    write_deck(deck, path := tmp_path / "deck.mtgo.txt")
    assert path.read_text() == f"2 Fire/Ice\n1 Smoke\n\n1 {RED}\n1 {COMPANION}\n"


def test_a_dek_has_catalogue_numbers_or_a_note(catalog, tmp_path):
    leader, path = replace(catalog.require(RED), mtgo_id="71"), tmp_path / "mine.dek"
    assert write_deck(Deck([leader], {leader: 1}), path) == []
    assert '<Cards CatID="71" Quantity="1" Sideboard="true"' in path.read_text()
    deck = Deck([leader], {leader: 1, catalog.require("Bolt"): 1})
    [note] = write_deck(deck, path)
    assert "no CatID for 1 card, such as Bolt" in note
    assert "mine.mtgo.txt" in note
    assert write_deck(deck, tmp_path / "mine.mtgo.txt") == []


def test_a_link_is_written_through(catalog, tmp_path):
    (link := tmp_path / "link.txt").symlink_to(tmp_path / "deck.txt")
    write_deck(Deck([], {catalog.require("Bolt"): 1}), link)
    assert (link.is_symlink(), (tmp_path / "deck.txt").read_text()) == (True, "1 Bolt\n")
