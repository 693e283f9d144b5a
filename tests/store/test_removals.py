import io
import sys
from datetime import date

import pytest

from decklore.files import write_whole
from decklore.store.raw.decks import RawStore
from tests.handmade import raw_deck
from tests.store.conftest import contents, counting, line


def crawl(folder, *ids, month=1):
    decks = [raw_deck(id, source="mtgtop8", updated=date(2026, month, 1)) for id in ids]
    RawStore(folder).add(decks)


def stored_ids(folder):
    return set(RawStore(folder).copies()["source_id"])


def test_what_is_removed_stays_out_until_the_removal_is_undone(folder, give, run):
    crawl(folder, "a", "b")
    assert "1 deck taken out" in run("remove", "--source", "MTGTop8", "--id", "a").out
    crawl(folder, "a", month=2)
    assert set(counting(folder)) == {"b"}
    run("remove", "--source", "mtgtop8")
    crawl(folder, "c")
    assert "removed earlier" in give([line("d", source="mtgtop8")]).out
    assert counting(folder) == {}
    assert "out already" in run("remove", "--source", "mtgtop8").out
    assert "3 decks brought back" in run("undo", 4).out
    run("undo", 3)
    assert counting(folder, "updated")["a"] == (date(2026, 2, 1),)


def test_a_deck_that_two_imports_gave_outlives_either(folder, give, run):
    give([line("a"), line("b")])
    give([line("b"), line("c")])
    run("remove", "--import", 3, "--erase", "--yes")
    assert set(counting(folder)) == stored_ids(folder) == {"b", "c"}
    run("remove", "--import", 4, "--erase", "--yes")
    assert RawStore(folder).batches() == []


def test_an_erasure_says_what_it_deleted_and_what_stays(give, run):
    give([line("a"), line("b")])
    for ids in ("abc", "abcd", "ab"):
        give([line(id) for id in ids])
    said = run("remove", "--import", 3, "--erase", "--yes").out
    assert "deleted no deck" in said
    assert "Kept 2 decks that import 4" in said
    said = run("remove", "--import", 5, "--erase", "--yes").out
    assert ("(1 deck deleted)" in said, "Kept 3 decks" in said) == (True, True)
    assert "AtomicCards.json deleted" in run("remove", "--import", 1, "--erase", "--yes").out


def test_undo_takes_back_an_import_that_changed_nothing(folder, give, run):
    give([line("a")])
    give([line("b")], name="b.jsonl")
    assert "This is import 5" in give([line("a")]).out
    assert "number 5" in run("undo").out
    assert set(counting(folder)) == {"a", "b"}


def test_what_was_taken_back_can_be_restored(folder, give, run):
    give([line("a"), line("b")])
    run("remove", "--source", "club", "--id", "a")
    run("undo")
    assert "undo 3 --redo" in run("undo").out
    assert "2 decks brought back" in run("undo", "--redo").out
    assert "1 deck taken out" in run("undo", 4, "--redo").out
    assert set(counting(folder)) == {"b"}
    run("remove", "--import", 3)
    assert "`decklore undo 5`" in run("undo", 3, "--redo").err
    run("remove", "--import", 3, "--erase", "--yes")
    assert "erased for good" in run("undo", 3, "--redo").err


@pytest.mark.parametrize("answer", ["", "n\n", "y\n"])
def test_erasing_asks_first_and_leaves_no_copy(folder, run, monkeypatch, answer):
    crawl(folder, "secret", "b")
    write_whole(folder.cache / "build" / "screened", b"secret")
    before = contents(folder.raw)
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    result = run("remove", "--source", "mtgtop8", "--id", "secret", "--erase")
    if answer != "y\n":
        assert (result.status, contents(folder.raw)) == (1, before)
        return
    assert not (folder.cache / "build").exists()
    crawl(folder, "secret", month=2)
    assert stored_ids(folder) == {"b"}
    assert "cannot be undone" in run("undo").err
    run("undo", 3)
    crawl(folder, "secret")
    assert set(counting(folder)) == {"secret", "b"}


def test_taking_out_a_card_list_says_so(run):
    assert "AtomicCards.json taken out" in run("remove", "--import", 1).out
    assert "AtomicCards.json brought back" in run("undo").out


def test_a_deck_file_is_removed_by_its_name(folder, give, run):
    give("Commander\n1 Orphan\n\nDeck\n99 Swamp\n", name="mine.txt")
    assert run("remove", "--source", "files", "--id", "mine.txt").status == 0
    assert counting(folder) == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["remove"], "give either"),
        (["remove", "--id", "17"], "give either"),
        (["remove", "--source", "clb"], "Did you mean 'club'"),
        (["remove", "--source", "club", "--id", "18"], "no deck with the id '18'"),
        (["remove", "--import", "9"], "no import has the number 9"),
        (["undo", "9"], "no import or removal 9"),
        (["undo", "9", "--redo"], "no import or removal has the number 9"),
        (["undo", "3", "--redo"], "is in force"),
        (["undo", "--redo"], "nothing to redo"),
    ],
)
def test_a_slip_removes_nothing(folder, give, run, arguments, message):
    give([line()])
    before = contents(folder.raw)
    result = run(*arguments)
    assert (result.status, message in result.err, contents(folder.raw)) == (2, True, before)


@pytest.mark.parametrize("target", [("--source", "club"), ("--import", "3")])
def test_settings_that_name_an_erased_source_still_load(folder, give, run, target):
    give([line()])
    folder.settings.write_text("[sources.club]\nenabled = false")
    assert run("remove", *target, "--erase", "--yes").status == 0
    assert run("status").status == 0
