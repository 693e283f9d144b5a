import os
import subprocess
import threading
from datetime import UTC, datetime, timedelta

import pytest

import decklore
from tests.flows.waiting import eventually

pytestmark = [pytest.mark.xdist_group("prefect"), pytest.mark.usefixtures("server")]


def test_a_scheduled_run_fires_and_those_due_meanwhile_are_skipped(command, folder, site, server):
    answer, one_is_overdue = site.answer, threading.Event()
    site.answer = lambda target: one_is_overdue.wait(300) and answer(target)
    settings = folder.settings.read_text()
    folder.settings.write_text(settings.replace("pace =", "timeout = 300\npace ="))

    def runs():
        return [run for run in server.client.read_flow_runs() if run.auto_scheduled]

    def in_state(name):
        return [run for run in runs() if run.state_name == name]

    def overdue():
        waiting = [run for run in runs() if run.state.is_scheduled()]
        return [run for run in waiting if run.expected_start_time < datetime.now(UTC)]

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
            eventually(lambda: schedule.poll() or (in_state("Running") and overdue()))
            [running], [missed, *_] = in_state("Running"), overdue()
            one_is_overdue.set()
            # Read now: a runner that is shut down cancels runs whose process has yet to exit.
            ending = eventually(lambda: final_state(running))
            assert eventually(lambda: final_state(missed)).is_cancelled()
        finally:
            one_is_overdue.set()
            schedule.terminate()
        said = schedule.communicate()[0]

    assert ending.is_completed(), said
    assert (schedule.returncode, "Traceback" in said) == (0, False), said
    assert "5 new decks" in said
    with decklore.open(folder.root) as corpus:
        assert corpus.sql("select count(*) from decks").item() == 5 + 2
    assert server.client.read_deployment(running.deployment_id).paused


def test_a_restart_drops_missed_runs_and_the_limit_that_a_sleep_would_break(
    folder, server, monkeypatch
):
    from prefect import Flow
    from prefect.states import Scheduled

    from decklore.flows.schedule import serve

    deployed = []

    def only_deploy(flow, name, parameters, global_limit=None, **_):
        # The first time, as the last release did.
        limit = global_limit if deployed else 1
        deployed.append(
            flow.to_deployment(name, parameters=parameters, concurrency_limit=limit).apply()
        )

    monkeypatch.setattr(Flow, "serve", only_deploy)
    serve(folder, "0 3 * * *", "UTC", None, None)
    during_the_power_cut = Scheduled(scheduled_time=datetime.now(UTC) - timedelta(hours=5))
    missed = server.client.create_flow_run_from_deployment(deployed[0], state=during_the_power_cut)
    serve(folder, "0 3 * * *", "UTC", None, None)

    assert server.client.read_flow_run(missed.id).state.is_cancelled()
    assert server.client.read_deployment(deployed[1]).global_concurrency_limit is None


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
