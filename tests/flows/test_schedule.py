import os
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import decklore
from tests.flows.waiting import eventually

pytestmark = [pytest.mark.xdist_group("prefect"), pytest.mark.usefixtures("server")]


def test_a_scheduled_run_fires_and_those_due_meanwhile_are_skipped(command, folder, site, server):
    from prefect.client.schemas.filters import FlowRunFilter

    answer, one_is_overdue = site.answer, threading.Event()
    site.answer = lambda target: one_is_overdue.wait(300) and answer(target)
    settings = folder.settings.read_text()
    folder.settings.write_text(settings.replace("pace =", "timeout = 300\npace ="))

    def runs(**conditions):
        return server.client.read_flow_runs(flow_run_filter=FlowRunFilter(**conditions))

    def running_now():
        return [run for run in runs(state={"name": {"any_": ["Running"]}}) if run.auto_scheduled]

    def overdue():
        due = {"before_": datetime.now(UTC)}
        return runs(state={"type": {"any_": ["SCHEDULED"]}}, expected_start_time=due)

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
            eventually(lambda: schedule.poll() or (running_now() and overdue()))
            [running], [missed, *_] = running_now(), overdue()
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


def test_the_work_pools_deployment_runs_the_scheduled_flow_without_telemetry():
    import yaml
    from prefect.flows import load_flow_from_entrypoint

    from decklore.flows import schedule

    shipped = yaml.safe_load(Path(schedule.__file__).with_name("prefect.yaml").read_text())
    [nightly] = shipped["deployments"]

    flow = load_flow_from_entrypoint(nightly["entrypoint"], use_placeholder_flow=False)
    assert flow is schedule.scheduled_refresh
    assert list(nightly["parameters"]) == flow.parameters.required
    assert nightly["work_pool"]["job_variables"]["env"]["DO_NOT_TRACK"] == "1"


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [({"data": ""}, "absolute path"), ({"minutes": 0}, "above 0"), ({}, "invented")],
)
def test_a_deployed_run_checks_its_parameters(folder, site, monkeypatch, parameters, complaint):
    from decklore.flows.refresh import refresh

    monkeypatch.setenv("PREFECT__RUNTIME__DEPLOYMENT__ID", "a deployment")
    # An empty path then leads to these settings, and never to the real sources.
    monkeypatch.chdir(folder.root)
    folder.mark_as_demo()

    state = refresh(**{"data": folder.root} | parameters, return_state=True)

    assert (state.is_failed(), complaint in state.message, site.log) == (True, True, [])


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
