import json
import re
import signal
import threading

import pytest
from filelock import FileLock

import decklore
from decklore.demo.site import DemoReply
from decklore.demo.world import World
from decklore.pipeline.run import STAGES
from decklore.store.raw.decks import RawStore
from decklore.store.refreshes import read_refreshes
from tests.flows.settings import settings_of
from tests.flows.waiting import eventually

pytestmark = [pytest.mark.xdist_group("prefect"), pytest.mark.usefixtures("server")]


def published_decks(folder):
    with decklore.open(folder.root) as corpus:
        return corpus.sql("select count(*) from decks").item()


def latest_run(server):
    from prefect.client.schemas.sorting import FlowRunSort

    return server.client.read_flow_runs(sort=FlowRunSort.START_TIME_DESC, limit=1)[0]


def of_run(run):
    from prefect.client.schemas.filters import FlowRunFilter

    return {"flow_run_filter": FlowRunFilter(id={"any_": [run.id]})}


def artifacts(server, run):
    return {each.key: each.data for each in server.client.read_artifacts(**of_run(run))}


def task_states(server, run):
    return {each.name: each.state_name for each in server.client.read_task_runs(**of_run(run))}


def logged_errors(server, run):
    from prefect.client.schemas.filters import LogFilter
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    errors = LogFilter(flow_run_id={"any_": [run.id]}, level={"ge_": 40})
    return [log.message for log in server.client.read_logs(errors)]


def outcomes(folder):
    return {step.step: step.outcome for step in read_refreshes(folder).steps}


def test_four_nights_of_one_folder(cli, folder, site, server, closed_port):
    """The nights share a folder, so that each build reuses the work of the one before."""
    a_refusal_stops_neither_the_other_sources_nor_the_build(cli, folder, site, server)
    a_night_without_news_rebuilds_nothing(cli, folder, server)
    offline_it_builds_from_what_is_stored(cli, folder, server, closed_port)
    a_problem_of_status_fails_the_run_though_nothing_is_built(cli, folder, server)

    history = "select list(step || ' ' || outcome order by step) from refreshes group by started_at"
    with decklore.open(folder.root) as corpus:
        nights = corpus.sql(f"{history} order by started_at").to_series().to_list()
    assert nights == [
        ["build ok", "mtgjson ok", "report ok", "status ok", "tappedout failed"],
        ["build ok", "mtgjson ok", "report ok", "status ok"],
        ["build ok", "mtgjson failed", "report ok", "status failed"],
        ["build ok", "report ok", "status failed"],
    ]


def a_refusal_stops_neither_the_other_sources_nor_the_build(cli, folder, site, server):
    answer, settings = site.answer, folder.settings.read_text()
    site.answer = lambda target: (
        DemoReply(403, b"No.") if "/mtg-decks/" in target else answer(target)
    )
    folder.settings.write_text(settings.replace("[sources.archidekt]\nenabled = false\n", ""))

    result = cli("refresh", "--data", folder.root)

    assert (result.status, published_decks(folder)) == (1, 2)
    assert str(folder.report / "index.html") in result.out
    assert "see tappedout above" in result.err
    assert "archidekt: Off until you opt in" in result.err
    assert "mtgtop8" not in result.err + result.out
    run = latest_run(server)
    assert (run.state.is_failed(), run.state.message[:10]) == (True, "tappedout:")
    assert re.fullmatch(rf"refresh-{run.start_time:%Y}-\d\d-\d\d-\d{{4}}", run.name)
    summary = artifacts(server, run)["decklore-refresh"]
    for row in ("mtgjson | ok", "tappedout | failed", "mtgtop8 | off", "build | ok", "report | ok"):
        assert f"| {row} |" in summary
    stages = [f"stage {name}" for name in ("accept", *(one.name for one in STAGES), "publish")]
    expected = dict.fromkeys(["crawl mtgjson", "build", *stages, "report", "status"], "Completed")
    eventually(lambda: task_states(server, run) == expected | {"crawl tappedout": "Failed"})
    folder.settings.write_text(settings.replace("tappedout]", "tappedout]\nenabled = false"))


def a_night_without_news_rebuilds_nothing(cli, folder, server):
    outputs = folder.database, folder.report / "index.html"
    written = [path.stat().st_mtime_ns for path in outputs]

    result = cli("refresh", "--data", folder.root)

    assert (result.status, "nothing was rebuilt" in result.out) == (0, True)
    assert [path.stat().st_mtime_ns for path in outputs] == written
    run = latest_run(server)
    assert run.state.is_completed()
    assert json.loads(artifacts(server, run)["decklore-changes"]) == []


def offline_it_builds_from_what_is_stored(cli, folder, server, closed_port):
    written = (folder.report / "index.html").stat().st_mtime_ns
    folder.settings.write_text(settings_of(f"http://127.0.0.1:{closed_port}", "mtgjson"))
    # Without its state, the download is due again.
    (folder.raw / "crawl" / "mtgjson.json").unlink()
    RawStore(folder).add([World().deck(5)])
    folder.models.mkdir()
    (folder.models / "broken.sql").write_text("select nothing from decks")

    result = cli("refresh", "--data", folder.root)

    assert (result.status, published_decks(folder)) == (1, 1 + 2)
    assert "Offline" in result.err
    assert (folder.report / "index.html").stat().st_mtime_ns > written
    changed = json.loads(artifacts(server, latest_run(server))["decklore-changes"])
    assert [row for row in changed if row["change"] == "decks"] == [
        {"change": "decks", "name": "demo", "where": "", "before": 0, "after": 1}
    ]


def a_problem_of_status_fails_the_run_though_nothing_is_built(cli, folder, server):
    folder.settings.write_text(settings_of(None))

    result = cli("refresh", "--data", folder.root)

    [problem] = cli("status", "--json", "--data", folder.root).json["problems"]
    assert problem.startswith("models/broken.sql, line 1")
    assert (result.status, "nothing was rebuilt" in result.out) == (1, True)
    assert problem in result.out
    run = latest_run(server)
    assert (run.state.is_failed(), run.state.message) == (True, f"status: {problem}")
    assert f"status: {problem}" in logged_errors(server, run)


def test_a_stages_task_keeps_neither_its_inputs_nor_its_result():
    import weakref
    from functools import partial

    from prefect import flow

    from decklore.flows.runs import as_task

    def is_freed():
        large = {"decks"}
        reference = weakref.ref(large)
        assert as_task("same", partial(lambda value: value, large)) is large
        del large
        return reference() is None

    assert flow(is_freed)()


def test_a_budget_is_kept_and_a_build_without_cards_says_what_it_lacks(cli, folder, site):
    site.files.clear()

    result = cli("refresh", "--data", folder.root, "--max-decks", 3)

    assert (result.status, len(RawStore(folder).stored("tappedout"))) == (1, 3)
    assert ("no card list yet" in result.out, "crawl mtgjson" in result.out) == (True, False)
    assert outcomes(folder)["build"] == "failed"


def test_a_run_that_finds_the_folder_busy_is_skipped(folder, site, monkeypatch):
    from decklore.flows.refresh import refresh

    monkeypatch.setattr("decklore.store.folder._LOCK_WAIT_SECONDS", 0)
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
    assert outcomes(folder)["tappedout"] == "interrupted"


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
