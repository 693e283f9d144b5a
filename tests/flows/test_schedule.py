import os
import subprocess
import threading

import pytest

import decklore
from tests.flows.waiting import eventually

pytestmark = [pytest.mark.xdist_group("prefect"), pytest.mark.usefixtures("server")]


def test_a_scheduled_run_fires_and_those_due_meanwhile_are_skipped(command, folder, site, server):
    answer, skipped_one = site.answer, threading.Event()
    site.answer = lambda target: skipped_one.wait(300) and answer(target)
    settings = folder.settings.read_text()
    folder.settings.write_text(settings.replace("pace =", "timeout = 300\npace ="))

    def runs():
        return [run for run in server.client.read_flow_runs() if run.auto_scheduled]

    def in_state(name):
        return [run for run in runs() if run.state_name == name]

    def final_state(run):
        state = server.client.read_flow_run(run.id).state
        return state.is_final() and state

    every_few_seconds = "* * * * * */4"
    with subprocess.Popen(
        [*command, "schedule", "--cron", every_few_seconds, "--data", folder.root],
        env=os.environ | server.environment | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as schedule:
        try:
            eventually(lambda: schedule.poll() or (in_state("Running") and in_state("Cancelled")))
            [running] = in_state("Running")
            skipped_one.set()
            # Read now: a runner that is shut down cancels runs whose process has yet to exit.
            ending = eventually(lambda: final_state(running))
        finally:
            skipped_one.set()
            schedule.terminate()
        said = schedule.communicate()[0]

    assert ending.is_completed(), said
    assert (schedule.returncode, "Traceback" in said) == (0, False), said
    assert "5 new decks" in said
    with decklore.open(folder.root) as corpus:
        assert corpus.sql("select count(*) from decks").item() == 5 + 2
    assert server.client.read_deployment(running.deployment_id).paused


def test_a_run_that_died_with_its_server_does_not_keep_the_slot(folder, server, monkeypatch):
    from prefect import Flow
    from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate

    from decklore.flows.schedule import serve

    limits = []

    def only_deploy(flow, name, global_limit, **_):
        deployment_id = flow.to_deployment(name, concurrency_limit=global_limit).apply()
        limits.append(server.client.read_deployment(deployment_id).global_concurrency_limit)

    monkeypatch.setattr(Flow, "serve", only_deploy)
    serve(folder, "0 3 * * *", "UTC", None, None)
    taken = GlobalConcurrencyLimitUpdate(active_slots=1)
    server.client.update_global_concurrency_limit(limits[0].name, taken)
    serve(folder, "0 3 * * *", "UTC", None, None)

    assert (limits[1].id, limits[1].limit, limits[1].active_slots) == (limits[0].id, 1, 0)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--cron", "nightly"], "not a cron schedule"),
        (["--cron", ""], "not a cron schedule"),
        (["--cron", "0 0 31 2 *"], "that ever fires"),
        (["--cron", "0 3 * * *", "--timezone", "Mars/Olympus"], "not a time zone"),
        (["--cron", "0 3 * * *", "--minutes", "0"], "--minutes"),
    ],
)
def test_a_bad_schedule_is_refused_at_once(cli, folder, options, complaint):
    result = cli("schedule", *options, "--data", folder.root)

    assert (result.status, complaint in result.err + result.out) == (2, True)
