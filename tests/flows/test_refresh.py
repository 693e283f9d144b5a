import signal
import threading

import pytest
from filelock import FileLock

import decklore
from decklore.demo.folder import settings_for
from decklore.demo.site import DemoReply
from decklore.demo.world import World
from decklore.store.raw.decks import RawStore
from tests.flows.waiting import eventually

pytestmark = [pytest.mark.xdist_group("prefect"), pytest.mark.usefixtures("server")]


def published_decks(folder):
    with decklore.open(folder.root) as corpus:
        return corpus.sql("select count(*) from decks").item()


def latest_run(server):
    from prefect.client.schemas.sorting import FlowRunSort

    return server.client.read_flow_runs(sort=FlowRunSort.START_TIME_DESC, limit=1)[0]


def test_refresh_builds_only_when_something_is_new_and_offline_too(
    cli, folder, server, closed_port
):
    outputs = folder.database, folder.report / "index.html"

    first = cli("refresh", "--data", folder.root)
    assert (first.status, published_decks(folder)) == (0, 5 + 2)
    assert str(outputs[1]) in first.out
    written = [path.stat().st_mtime_ns for path in outputs]

    idle = cli("refresh", "--data", folder.root)
    assert (idle.status, "nothing was rebuilt" in idle.out) == (0, True)
    assert [path.stat().st_mtime_ns for path in outputs] == written
    assert latest_run(server).state.is_completed()

    folder.settings.write_text(settings_for(f"http://127.0.0.1:{closed_port}", pace=0.001))
    RawStore(folder).add([World().deck(5)])
    offline = cli("refresh", "--data", folder.root)
    assert (offline.status, published_decks(folder)) == (1, 6 + 2)
    assert "Offline" in offline.err
    assert outputs[1].stat().st_mtime_ns > written[1]


def test_a_source_that_refuses_stops_neither_the_others_nor_the_build(cli, folder, site, server):
    answer = site.answer
    site.answer = lambda target: (
        DemoReply(403, b"No.") if "/mtg-decks/" in target else answer(target)
    )
    folder.settings.write_text(
        folder.settings.read_text().replace("[sources.archidekt]\nenabled = false\n", "")
    )

    result = cli("refresh", "--data", folder.root)

    assert (result.status, published_decks(folder)) == (1, 2)
    assert "see tappedout above" in result.err
    assert "archidekt: Off until you opt in" in result.err
    assert "mtgtop8" not in result.err + result.out
    run = latest_run(server)
    assert run.state.is_failed()
    artifacts = [each for each in server.client.read_artifacts() if each.flow_run_id == run.id]
    [summary] = [each.data for each in artifacts if each.key == "decklore-refresh"]
    for row in ("mtgjson | ok", "tappedout | failed", "mtgtop8 | off", "build | ok", "report | ok"):
        assert f"| {row} |" in summary

    def task_states():
        runs = [each for each in server.client.read_task_runs() if each.flow_run_id == run.id]
        return {each.name: each.state_name for each in runs}

    downloads = [f"crawl {name}" for name in ("mtgjson", "spellbook", "scryfall", "edhrec")]
    expected = dict.fromkeys([*downloads, "build", "report"], "Completed")
    eventually(lambda: task_states() == expected | {"crawl tappedout": "Failed"})


def test_a_budget_is_kept_and_a_build_without_cards_says_what_it_lacks(cli, folder, site):
    site.files.clear()

    result = cli("refresh", "--data", folder.root, "--max-decks", 3)

    assert (result.status, len(RawStore(folder).stored("tappedout"))) == (1, 3)
    assert ("no card list yet" in result.out, "crawl mtgjson" in result.out) == (True, False)


def test_a_run_that_finds_the_folder_busy_is_skipped(folder, site):
    from decklore.flows.refresh import refresh

    with FileLock(folder.root / ".lock"):
        assert refresh(folder.root, return_state=True).name == "Skipped"
    assert site.log == []


@pytest.fixture
def interruptible():
    """A shell starts a background job with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_keeps_what_was_fetched(cli, folder, site, interruptible):
    answer = site.answer
    site.decks = {deck.source_id: deck for deck in World(59).decks()}

    def interrupt_at_the_third_deck(target):
        if "invented-deck" in target and sum("invented-deck" in v.target for v in site.log) == 2:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return answer(target)

    site.answer = interrupt_at_the_third_deck
    folder.settings.write_text(folder.settings.read_text().replace("0.001", "0.05"))

    result = cli("refresh", "--data", folder.root)

    assert (result.status, "Interrupted" in result.err) == (1, True)
    assert 2 <= len(RawStore(folder).stored("tappedout")) < 59
    assert not folder.database.exists()


def test_a_prefect_server_that_is_down_gets_a_plain_error(cli, folder, site, closed_port):
    from prefect.settings import temporary_settings

    with temporary_settings({"api.url": f"http://127.0.0.1:{closed_port}/api"}):
        result = cli("refresh", "--data", folder.root)

    assert (result.status, site.log) == (1, [])
    assert "PREFECT_API_URL" in result.err


@pytest.mark.parametrize("command", [["refresh"], ["schedule", "--cron", "0 3 * * *"]])
def test_real_decks_are_not_fetched_into_a_demo_folder(cli, folder, site, command):
    folder.mark_as_demo()

    result = cli(*command, "--data", folder.root)

    assert (result.status, site.log) == (2, [])
    assert "invented" in result.err


def test_what_a_site_said_stays_text_in_the_artifact():
    from decklore.flows.summary import RefreshStep, as_markdown

    table = as_markdown([RefreshStep("site", "failed", "a | <b>\n[c](d)")])

    assert table.splitlines()[2] == r"| site | failed | a \| \<b\> \[c\](d) |"
