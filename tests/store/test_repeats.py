"""What an import repeats is noted in little room, and reads back as it was given."""

import random

import pytest

from decklore.errors import DeckloreError
from decklore.store.raw.decks import RawStore
from tests.store.conftest import counting, line


def repeats_file(folder, number):
    return folder.raw / "imports" / f"repeats.{number:06}"


def test_a_nightly_corpus_takes_room_only_for_what_is_new(folder, give):
    decks, shuffle = [line(number) for number in range(4_000)], random.Random(0).shuffle
    for night in range(4):
        give(decks)
        give([line(night, source="other"), *decks[:10]], name="other.jsonl")
        decks.append(line(f"new {night}"))
        shuffle(decks)
    first, *later = (repeats_file(folder, number).stat().st_size for number in (5, 7, 9))
    assert first > 8 * 4_000
    assert max(later) < 2_000


def test_each_night_keeps_its_own_decks_whichever_nights_are_erased(folder, give, run):
    for ids in ("abc", "abcd", "dcbe", "ebdf", "fe"):
        give([line(id) for id in ids])
    for number, left in ((4, "abcdef"), (3, "bcdef"), (6, "bcdef"), (5, "ef")):
        run("remove", "--import", number, "--erase", "--yes")
        assert set(counting(folder)) == set(RawStore(folder).copies()["source_id"]) == set(left)
        assert not repeats_file(folder, number).exists()


def test_the_order_of_one_decks_copies_is_kept(folder, give):
    for events in ("AB", "AB", "BA", "AB"):
        give([line(event=event) for event in events])
        assert counting(folder, "event") == {"17": (events[-1],)}


@pytest.mark.parametrize("state", ["missing", "damaged"])
def test_a_bad_base_is_named(folder, give, state):
    for _ in range(3):
        give([line()])
    repeats_file(folder, 4).write_bytes(b"PAR1")
    if state == "missing":
        repeats_file(folder, 4).unlink()
    with pytest.raises(DeckloreError, match=f"repeats.000004 is {state}"):
        counting(folder)
