"""An import never destroys, and which copy counts follows from the copies alone."""

import json
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from decklore.dates import parse_day
from decklore.store.catalog import load_catalog
from decklore.store.raw.decks import RawStore
from tests.handmade import FILLER, raw_deck
from tests.store.conftest import contents, counting, line

RICH = line(date="2026-03-01", event="Open", event_size=16, standing=2)


@pytest.mark.parametrize(
    "poorer",
    [
        line(cards=["Swamp"]),
        line(cards={}, date="2026-03-01"),
        line(cards={"Swamp": 98}, date="2026-04-01"),
        line(commanders=[], cards={"Swamp": 100}, date="2026-04-01"),
        line(),
        line(date="2026-02-28"),
        line(date="2962-01-01"),
    ],
)
def test_a_poorer_copy_does_not_count_until_the_user_insists(folder, give, run, poorer):
    give([RICH])
    assert "Kept club 17: a list of 2026-03-01" in give([poorer]).out
    assert counting(folder, "standing") == {"17": (2,)}
    assert "Replaced club 17: a list of 2026-03-01" in give([poorer], "--replace").out
    give([RICH])
    assert counting(folder, "standing") == {"17": (None,)}
    run("undo", 5)
    assert counting(folder, "standing") == {"17": (2,)}


@pytest.mark.parametrize(
    "whole",
    [
        line(cards=FILLER[:70]),
        line(commanders=["Blue Friend + Black Friend"], cards={"Swamp": 98}),
        line(cards=["Swamp"] * 99),
    ],
)
def test_whole_lists_in_other_spellings_beat_a_later_fragment(folder, give, whole):
    give([line(cards={"Swamp": 5}, date="2026-03-01", standing=1), whole])
    assert counting(folder, "standing") == {"17": (None,)}


@pytest.mark.parametrize("commander", ["Front // Back", "Minsc & Boo"])
def test_one_commander_with_a_joint_in_its_name_is_one_card(folder, give, commander):
    give([line(commanders=[commander], standing=1)])
    give([line(commanders=[commander], cards={"Swamp": 98}, standing=2)])
    assert counting(folder, "standing") == {"17": (1,)}


def test_going_back_to_an_earlier_version_counts(folder, give):
    for event in "ABA":
        give([line(event=event)])
        assert counting(folder, "event") == {"17": (event,)}


def test_a_later_crawl_replaces_a_correction_only_with_a_changed_deck(folder, give):
    crawled = raw_deck("17", source="club", updated=date(2026, 3, 1))
    RawStore(folder).add([crawled])
    give([line(date="2025-01-01")], "--replace")
    RawStore(folder).add([crawled])
    assert counting(folder, "updated") == {"17": (date(2025, 1, 1),)}
    RawStore(folder).add([raw_deck("17", source="club", updated=date(2026, 4, 1))])
    assert counting(folder, "updated") == {"17": (date(2026, 4, 1),)}


def test_a_dry_run_says_the_same_and_stores_nothing(folder, give):
    give([RICH])
    before, later = contents(folder.root), [line(date="2026-05-01"), line("18")]
    rehearsed = give(later, "--dry-run")
    assert contents(folder.root) == before
    assert rehearsed.out.splitlines()[:2] == give(later).out.splitlines()[:2]
    assert "1 new, 1 changed" in rehearsed.out


def test_a_dry_run_copies_nothing_and_uses_the_cards_that_it_is_given(
    folder, give, run, tmp_path, monkeypatch
):
    give([line(number) for number in range(50)])
    give(deck_file("Orphan"), name="deck.txt")
    written = {}

    class Scratch(TemporaryDirectory):
        def cleanup(self):
            written.update(contents(Path(self.name)))
            super().cleanup()

    monkeypatch.setattr("decklore.importing.run.TemporaryDirectory", Scratch)
    give([line(number) for number in range(100)], "--dry-run")
    assert [path.name for path in written] == ["log.json"]

    (tmp_path / "alice" / "names.tsv").write_text("alias\tname\nQueenie\tBlack Queen\n")
    (tmp_path / "alice" / "mine.txt").write_text(deck_file("Queenie"))
    (tmp_path / "alice" / "cards.json").write_text(card_list(folder, "2026-01-01", "Assistant"))
    before = contents(folder.root)
    rehearsed = run("import", tmp_path / "alice", "--dry-run")
    assert contents(folder.root) == before
    assert not any(path.name.startswith("AtomicCards") for path in written)
    real = run("import", tmp_path / "alice")
    assert (rehearsed.out.splitlines()[:-1], rehearsed.err) == (
        real.out.splitlines()[:-2],
        real.err,
    )


def test_importing_a_deck_again_does_not_change_when_it_arrived(folder, give):
    for ids in ("ab", "c", "ba"):
        give([line(id) for id in ids])
    assert "".join(RawStore(folder).current("arrival").sort("arrival")["source_id"]) == "abc"


def test_an_imported_file_that_is_missing_is_named(folder, give, run):
    give("alias\tname\nQueenie\tBlack Queen\n", name="a.tsv")
    [stored] = folder.raw.glob("imports/aliases.*")
    stored.unlink()
    assert f"{stored} is missing. Import a.tsv again" in run("status").out
    give("alias\tname\nQueenie\tBlack Queen\n", name="a.tsv")
    assert run("status").status == 0


def test_spellings_of_a_source_are_one_source(folder, give):
    give([line(number, source=name) for number, name in enumerate(["CLUB", " club ", "My  Club"])])
    give([line(0, source="Club"), line(" 2", source="my club ")])
    assert counting(folder, "source") == {"0": ("club",), "1": ("club",), "2": ("My Club",)}


def test_a_repeated_card_adds_up_and_a_repeated_field_is_refused(folder, give):
    text = json.dumps(line(cards={"Swamp": 50, "Wastes": 1, "Twice": 48})).replace("Twice", "Swamp")
    result = give(f"{text}\n" + json.dumps(line("18", url="19")).replace("url", "id"))
    assert counting(folder, "quantities") == {"17": ([98, 1],)}
    assert "line 2: the key 'id' is repeated" in result.err


def test_an_impossible_date_or_place_gets_a_note(give):
    result = give([line(date="2962-06-01", standing=50, event_size=8)])
    assert (result.status, result.err.count("counts as unknown")) == (0, 2)


def deck_file(commander, land="Swamp"):
    return f"Commander\n1 {commander}\n\nDeck\n99 {land}\n"


def test_another_commander_under_one_file_name_is_another_deck(folder, give):
    def decks():
        return sorted(counting(folder, "commanders", "cards", "format").values())

    give(deck_file("Black Queen"), "--format", "duel", name="deck.txt")
    assert "Both are kept" in give(deck_file("Orphan"), name="deck.txt").err
    give(deck_file("black queen", "Wastes"), name="deck.txt")
    assert decks() == [(["Orphan"], ["Swamp"], "commander"), (["black queen"], ["Wastes"], "duel")]
    give(deck_file("Assistant"), "--replace", name="deck.txt")
    assert decks() == [(["Assistant"], ["Swamp"], "duel"), (["Orphan"], ["Swamp"], "commander")]


def card_list(folder, day, without):
    document = json.loads((folder.root / "AtomicCards.json").read_text())
    del document["data"][without]
    return json.dumps({"data": document["data"], "meta": {"date": day}})


def test_the_newest_card_list_counts_however_many_older_ones_follow(folder, give, run):
    give(card_list(folder, "2026-01-01", "Orphan"))
    for year in ("2019", "2020", "2021"):
        result = give(card_list(folder, f"{year}-01-01", "Assistant"))
        assert "the list of 2026-01-01 stays in use" in result.out
    assert load_catalog(folder).find("Assistant")
    run("remove", "--import", 3)
    assert load_catalog(folder).find("Orphan")
    assert not load_catalog(folder).find("Assistant")


def test_aliases_are_checked_and_can_be_undone(folder, give, run):
    give("alias\tname\nQueenie\tBlack Queen\n", name="a.tsv")
    result = give("alias\tname\nQueenie\tOrphan\nBob\tBlack Quen\nSwamp\tWastes\n", name="a.tsv")
    assert "'Black Quen' is no card" in result.err
    assert "'Swamp' already is a card's name" in result.err
    assert "Replaced the alias 'Queenie'" in result.out
    assert load_catalog(folder).find("Queenie").name == "Orphan"
    run("undo")
    assert load_catalog(folder).find("Queenie").name == "Black Queen"
    assert "no rows" in give("alias\tname\n", name="a.tsv").err


@pytest.mark.parametrize(
    "text", ["2024-05-13", "2024/5/13", "13 May 2024", "13.05.2024", "2024-05-13T23:00:00-07:00"]
)
def test_a_date_that_means_one_day_is_read(text):
    assert parse_day(text) == date(2024, 5, 13)


@pytest.mark.parametrize("text", ["01/02/2024", "13/02/24", "2024-05", "May 6", "Monday"])
def test_a_date_that_means_several_days_is_refused(text):
    with pytest.raises(ValueError, match="could mean several days"):
        parse_day(text)
