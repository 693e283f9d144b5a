"""How a report takes the last one's place, and leaves the user's own files alone."""

import os
import re
import shutil
import subprocess
import sys
from itertools import count

import pytest

from decklore.errors import InputError
from decklore.site.report import site
from decklore.site.report.installing import installing
from decklore.store.folder import DataFolder

USERS_FILES = [".git/HEAD", "CNAME", "notes.html", "assets/logo.png", "data/old/card-0.js"]


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in folder.rglob("*")
        if path.is_file()
    }


def small_report(data, shards):
    page = f"<title>Page · decklore</title>{data}"
    return {
        **dict.fromkeys(["index.html", "card.html", "duel/B.html"], page),
        **dict.fromkeys(["assets/card.js", "assets/decklore.css"], f"asset of {data}"),
        f"{data}/index.js": f"deliver({' '.join(shards)})",
        **dict.fromkeys(shards, "deliver([])"),
    }


NEW = small_report("data/20260202T0", ["data/shards/card-0b.js"])
EARLIER = {
    "none": {},
    "this release": small_report("data/20260101T0", ["data/shards/card-0a.js"]),
    "second release": small_report("data/20260101T0", ["data/20260101T0/card-0.js"]),
    "first release": small_report("data", ["data/card-0.js"]),
}


def install(report):
    with installing(report) as new:
        for name, text in NEW.items():
            new.write(name, text.encode())


@pytest.mark.parametrize("earlier", EARLIER)
def test_our_old_files_go_and_the_users_stay(tmp_path, earlier):
    users = dict.fromkeys(USERS_FILES, EARLIER[earlier].get("index.html", "deliver(mine)"))
    put(tmp_path, EARLIER[earlier] | users)
    install(tmp_path)
    assert contents(tmp_path) == NEW | users
    assert not (tmp_path / "data/20260101T0").exists()


@pytest.mark.parametrize("earlier", EARLIER)
def test_wherever_it_stops_every_page_has_its_data_and_the_next_run_mends_it(
    tmp_path, earlier, monkeypatch
):
    replace = os.replace

    def stopping_at(step, moves):
        def move(source, target):
            if next(moves) == step:
                raise KeyboardInterrupt
            replace(source, target)

        return move

    for step in range(len(NEW)):
        report = tmp_path / str(step)
        put(report, EARLIER[earlier])
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", stopping_at(step, count()))
            with pytest.raises(KeyboardInterrupt):
                install(report)
        found = contents(report)
        assert found.get("index.html") == EARLIER[earlier].get("index.html")
        for name, text in found.items():
            if name.endswith(".html"):
                data = text.partition("</title>")[2]
                assert found[f"{data}/index.js"].removeprefix("deliver(")[:-1] in found
        install(report)
        assert contents(report) == NEW


def test_a_page_that_cannot_be_replaced_is_overwritten(tmp_path, monkeypatch):
    def refuse(source, target):
        raise PermissionError(f"a web server has {target} open")

    put(tmp_path, EARLIER["this release"])
    monkeypatch.setattr(os, "replace", refuse)
    install(tmp_path)
    assert contents(tmp_path) == NEW


@pytest.mark.parametrize(
    ("earlier", "name"),
    [
        ("none", "index.html"),
        ("none", "assets/card.js"),
        ("none", "duel"),
        ("this release", "index.html"),
    ],
)
def test_a_users_file_in_the_way_stops_it_before_any_change(tmp_path, earlier, name):
    before = EARLIER[earlier] | {name: "mine"}
    put(tmp_path, before)
    with pytest.raises(InputError, match=re.escape(str(tmp_path / name))):
        install(tmp_path)
    assert contents(tmp_path) == before


def test_a_link_in_a_pages_place_is_kept(tmp_path):
    put(tmp_path, {"duel/B.html": NEW["duel/B.html"]})
    (tmp_path / "index.html").symlink_to("duel/B.html")
    with pytest.raises(InputError, match="did not write"):
        install(tmp_path)
    assert (tmp_path / "index.html").is_symlink()


@pytest.fixture
def folder(empty, tmp_path):
    shutil.copytree(empty.root, tmp_path / "data")
    return DataFolder(tmp_path / "data")


def listing(folder):
    return sorted(path for path in folder.root.rglob("*") if path.name != ".lock")


def test_a_killed_report_leaves_the_old_one_and_the_next_clears_up(folder, cli):
    before = listing(folder)
    dying = (
        "import os, pathlib, sys; from decklore.site.report import site;"
        "site.Lookups.write = lambda *_: os._exit(9);"
        "site.write_report(site.DataFolder(pathlib.Path(sys.argv[1])))"
    )
    assert subprocess.run([sys.executable, "-c", dying, folder.root]).returncode == 9
    assert set(before) < set(listing(folder))

    result = cli("report", "--data", folder.root)
    assert (result.status, result.out) == (0, f"{folder.report / 'index.html'}\n")
    assert listing(folder) == before


def test_a_full_disk_leaves_the_old_report(folder, cli, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = listing(folder)
    monkeypatch.setattr(site.Lookups, "write", full)
    result = cli("report", "--data", folder.root)
    assert (result.status, listing(folder)) == (1, before)
    assert "No space left" in result.err


def test_a_linked_report_folder_is_written_through(folder, cli, tmp_path):
    shutil.rmtree(folder.report)
    put(tmp_path / "www", {".git/HEAD": "main"})
    folder.report.symlink_to(tmp_path / "www")
    assert site.current_report(folder) is None
    assert cli("report", "--data", folder.root).status == 0
    assert folder.report.is_symlink()
    assert (tmp_path / "www/.git/HEAD").read_text() == "main"
    assert site.current_report(folder).samefile(tmp_path / "www/index.html")


def test_a_report_of_another_build_is_not_current(folder, demo):
    shutil.copy2(demo.report / "index.html", folder.report)
    assert site.current_report(folder) is None


def test_a_report_folder_linked_to_the_raw_store_is_refused(folder, cli):
    shutil.rmtree(folder.report)
    folder.report.symlink_to(folder.raw)
    before = listing(folder)
    assert (cli("report", "--data", folder.root).status, listing(folder)) == (2, before)


def test_a_copied_database_gets_its_report_beside_it(empty, cli, tmp_path):
    shutil.copy(empty.database, tmp_path / "mine.duckdb")
    result = cli("report", "--data", tmp_path / "mine.duckdb")
    assert result.out == f"{tmp_path / 'mine-report' / 'index.html'}\n"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine-report", "mine.duckdb"]


def test_without_a_build_it_says_what_to_run(cli, tmp_path):
    result = cli("report", "--data", tmp_path / "nothing")
    assert result.status == 2
    assert "decklore build" in result.err
    assert not (tmp_path / "nothing").exists()
