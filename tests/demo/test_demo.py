import os
import shlex
import subprocess
from pathlib import Path

import pytest

import decklore
from decklore.demo.folder import claim_folder, start_over
from decklore.errors import InputError
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.known_world import KnownWorld

EXAMPLE_DECK = Path(__file__).parents[2] / "data" / "examples" / "demo-deck.txt"


def test_the_demo_crawls_builds_reports_and_finds_what_was_planted(
    cli, command, tmp_path, pytestconfig
):
    world, real, scratch = KnownWorld(610), tmp_path / "my data", tmp_path / "scratch"
    scratch.mkdir()
    # As an earlier demo would have left it.
    KnownWorld(3, seed=1).fill(DataFolder(real / "demo"))
    # Shared with the flows' tests, so that Prefect sets up its database only once.
    (shared_cache := pytestconfig.cache.mkdir("prefect") / "cache" / "prefect").mkdir(
        parents=True, exist_ok=True
    )
    (real / "demo" / "cache" / "prefect").symlink_to(shared_cache)
    environment = {
        "DECKLORE_DATA": str(real),
        "PREFECT_HOME": str(tmp_path / "prefect"),
        "PREFECT_API_URL": "the demo must not use this",
        "all_proxy": "nor this",
        "no_proxy": "fd00::/8",
        "TMPDIR": str(scratch),
    }

    demo = subprocess.run(
        [*command, "demo", "--decks", str(world.size)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )

    assert demo.returncode == 0, demo.stderr
    for noise in ("Traceback", "prefect.", "Flow run", "CancelledError"):
        assert noise not in demo.stderr + demo.stdout
    assert "invented" in demo.stdout
    assert "planted combo" in demo.stdout
    assert str(real / "demo" / "report" / "index.html") in demo.stdout
    assert [path.name for path in real.iterdir()] == ["demo"]
    assert not list(scratch.glob("decklore*"))
    with decklore.open(real / "demo") as corpus:
        assert dict(corpus.sql("select source_id, reason from rejections").rows()) == world.illegal
        accepted = world.size - len(world.illegal) + len(world.precons)
        assert corpus.sql("from decks where format = 'commander'").height == accepted
        assert corpus.sql("from events where is_complete").height == 20
        best = corpus.strongest_pairs("B", limit=2).select("card_a", "card_b")
        assert sorted(best.rows()) == sorted(world.combos("B"))
    suggested = [shlex.split(line) for line in demo.stdout.splitlines() if "--data" in line]
    serve, *questions = suggested
    assert (serve[1], len(questions)) == ("serve", 5)
    for _, *arguments in questions:
        assert cli(*arguments).status == 0, arguments


def test_a_named_folder_is_used_if_it_is_free_or_a_demos_own(tmp_path):
    for _ in range(2):
        assert claim_folder(tmp_path, named=True) == DataFolder(tmp_path)
    assert claim_folder(tmp_path, named=False) == DataFolder(tmp_path)


@pytest.mark.parametrize("named", [True, False])
def test_real_decks_are_left_alone(tmp_path, named):
    real = DataFolder(tmp_path)
    RawStore(real).add(KnownWorld(2).decks())

    folder = claim_folder(tmp_path, named=named)
    start_over(folder, "http://127.0.0.1:1", pace=1)

    assert (folder.root, folder.is_demo) == (tmp_path / "demo", True)
    assert (real.is_demo, real.settings.exists(), len(RawStore(real).current())) == (
        False,
        False,
        2,
    )


def test_what_is_in_the_way_is_not_overwritten(tmp_path):
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "notes.txt").write_text("mine")

    for data in (tmp_path, tmp_path / "demo" / "notes.txt"):
        with pytest.raises(InputError, match="something else is there"):
            claim_folder(data, named=True)


def test_the_example_deck_is_legal_in_the_invented_world(cli, tmp_path):
    KnownWorld().store_cards(DataFolder(tmp_path))

    answer = cli("check", EXAMPLE_DECK, "--json", "--data", tmp_path).json

    assert (answer["valid"], answer["problems"], answer["size"]) == (True, [], 100)
