"""A deck file that has moved is still the same deck, and one that has not is left alone."""

import shutil

import pytest

from decklore.store.raw.file_places import Places
from tests.store.conftest import contents, counting


@pytest.fixture
def save(tmp_path):
    def write(name, land="Swamp", commander="Black Queen"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"Commander\n1 {commander}\n\nDeck\n99 {land}\n")
        return path

    return write


def lands(folder):
    return {id: cards[0] for id, (cards,) in counting(folder, "cards").items()}


def test_a_deck_follows_its_folder_through_renames(folder, run, save, tmp_path):
    run("import", save("alice/deck.txt"), "--format", "duel")
    [id] = lands(folder)
    for old, new, land in (("alice", "bob", "Wastes"), ("bob", "alice", "Wraith")):
        (tmp_path / old).rename(tmp_path / new)
        assert "has moved" in run("import", save(f"{new}/deck.txt", land).parent).err
        assert counting(folder, "cards", "format") == {id: ([land], "duel")}
        assert run("import", tmp_path / new).err == ""
    assert not any(b"alice" in content for content in contents(folder.root).values())


def test_files_of_one_name_each_follow_their_own_folder(folder, run, save, tmp_path):
    save("club/ann/deck.txt", "Swamp")
    save("club/bo/deck.txt", "Wastes")
    run("import", tmp_path / "club")
    before = lands(folder)
    (tmp_path / "club").rename(tmp_path / "league")
    assert "2 unchanged" in run("import", tmp_path / "league").out
    assert lands(folder) == before


def test_a_copy_or_another_commander_is_another_deck(folder, run, save, tmp_path):
    run("import", save("a/deck.txt"))
    run("import", save("b/deck.txt", "Wastes"))
    shutil.rmtree(tmp_path / "a")
    run("import", save("c/deck.txt", "Wraith", commander="Orphan"))
    assert sorted(lands(folder).values()) == ["Swamp", "Wastes", "Wraith"]


def test_a_new_file_in_the_old_place_is_a_new_deck(folder, run, save, tmp_path):
    run("import", save("a/deck.txt"))
    run("import", (tmp_path / "a").rename(tmp_path / "b"))
    run("import", save("a/deck.txt", "Wastes"))
    run("import", save("a/deck.txt", "Wraith"), tmp_path / "b")
    assert sorted(lands(folder).values()) == ["Swamp", "Wraith"]


def test_a_removed_deck_stays_out_when_it_moves(folder, run, save, tmp_path):
    run("import", save("a/deck.txt"))
    run("remove", "--source", "files", "--id", "deck.txt")
    run("import", (tmp_path / "a").rename(tmp_path / "b"))
    assert lands(folder) == {}


def test_a_place_that_cannot_be_looked_at_is_not_gone(folder, run, save, monkeypatch):
    def refuse(_, path):
        raise PermissionError(path)

    run("import", save("a/deck.txt"))
    monkeypatch.setattr(Places, "_list", refuse)
    run("import", save("b/deck.txt", "Wastes"))
    assert len(lands(folder)) == 2


def test_a_file_of_an_earlier_release_keeps_its_id_and_is_never_guessed_at(folder, run, save):
    places = folder.raw / "imports" / "places.json"
    run("import", save("a/deck.txt"))
    [id] = lands(folder)
    places.unlink()
    run("import", save("a/deck.txt", "Wastes"))
    assert lands(folder) == {id: "Wastes"}
    places.unlink()
    assert f"--id '{id}'" in run("import", save("b/deck.txt")).err
    assert len(lands(folder)) == 2
