import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import partial

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from decklore.demo.world import World
from decklore.errors import DeckloreError
from decklore.pipeline import run as pipeline
from decklore.pipeline.stages import partitions
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.crawl.stub import Answer, Stub
from tests.flows.waiting import eventually

pytestmark = [pytest.mark.xdist_group("prefect"), pytest.mark.usefixtures("server")]


@pytest.fixture
def scheduler(tmp_path):
    """A real scheduler on a loopback port. Scaling it adds workers within this process."""
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path / "dask",
    ) as cluster:
        yield cluster


@pytest.fixture
def workers(scheduler, tmp_path):
    """Two worker processes that nothing restarts."""
    command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address, "--no-nanny"]
    command += ["--nthreads=1", "--host=127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address=127.0.0.1:0", f"--local-directory={tmp_path / 'dask'}"]
    with ExitStack() as stack:
        processes = [stack.enter_context(subprocess.Popen(command)) for _ in range(2)]
        for process in processes:
            stack.callback(process.kill)
        yield processes


@pytest.fixture
def mapper(scheduler, closed_port, monkeypatch):
    """For a cluster whose worker cannot reach the Prefect server, as on another machine."""
    from prefect.settings import temporary_settings

    from decklore.flows.cluster import connected

    monkeypatch.setattr("decklore.flows.cluster.CONNECT_SECONDS", 3)
    scheduler.scale(1)
    with (
        temporary_settings({"api.url": f"http://127.0.0.1:{closed_port}/api"}),
        connected(scheduler.scheduler_address) as cluster,
    ):
        yield cluster.mapper()


def tables(folder):
    paths = [path for path in folder.parquet.glob("*.parquet") if path.stem != "build_info"]
    return {path.name: pl.read_parquet(path) for path in paths}


def test_the_tables_are_the_local_ones_though_a_worker_is_killed_midway(
    cli, scheduler, workers, server, tmp_path, monkeypatch
):
    from prefect.client.schemas.filters import TaskRunFilter

    folder = DataFolder(tmp_path / "data")
    world = World(200)
    world.store_cards(folder)
    # Two colour identities are enough, and each further one is a further task to wait for.
    popular = [leader.names for leader in world.leaders if leader.identity in ("B", "G")]
    RawStore(folder).add(deck for deck in world.decks() if deck.commanders in popular)
    pipeline.build(folder)
    local = tables(folder)
    folder.database.unlink()
    shutil.rmtree(folder.cache / "build")
    measure, first_to_die = partitions._measure_partition, tmp_path / "killed"

    def measure_or_die(partition, cards) -> dict[str, pl.DataFrame]:
        with suppress(FileExistsError):
            first_to_die.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return measure(partition, cards)

    monkeypatch.setattr(partitions, "_measure_partition", measure_or_die)
    eventually(lambda: len(scheduler.scheduler.workers) == 2)

    result = cli("build", "--cluster", scheduler.scheduler_address, "--data", folder.root)

    assert (result.status, "worker threads: 2" in result.err) == (0, True)
    assert {worker.poll() for worker in workers} == {None, -signal.SIGKILL}
    assert tables(folder).keys() == local.keys() >= {"influence.parquet", "decks.parquet"}
    for name, table in tables(folder).items():
        assert_frame_equal(table, local[name], check_exact=True, check_row_order=False)
    for name in ("measure_or_die", "stage partitions"):
        named = TaskRunFilter(name={"like_": name})
        eventually(partial(server.client.read_task_runs, task_run_filter=named, limit=1))


def map_on_the_cluster(address):
    from decklore.flows.cluster import connected

    with connected(address) as cluster:
        return list(cluster.mapper()(abs, [-1]))


@pytest.mark.parametrize(
    ("secret", "tracked"),
    [
        ({"api.key": "pnu_hunter2"}, False),
        ({"client.custom_headers": {"X-Token": "hunter2"}}, False),
        ({"server.database.connection_url": "postgresql+asyncpg://a:hunter2@db/p"}, False),
        ({}, True),
    ],
)
def test_no_secret_crosses_plain_tcp(scheduler, monkeypatch, secret, tracked):
    from distributed.comm.tcp import TCP
    from distributed.comm.utils import to_frames
    from prefect import flow
    from prefect.context import SettingsContext
    from prefect.settings import PREFECT_API_KEY, Profile, get_current_settings, temporary_settings

    write, sent = TCP.write, []

    async def overheard(comm, message, *arguments, **options):
        sent.extend(map(bytes, await to_frames(message, **options, context=comm.handshake_options)))
        return await write(comm, message, *arguments, **options)

    scheduler.scale(1)
    monkeypatch.setattr(TCP, "write", overheard)
    # A profile keeps its key even where the private server's settings take its place.
    profile = Profile(name="cloud", settings={PREFECT_API_KEY: "pnu_hunter2"})
    with (
        temporary_settings(secret),
        SettingsContext(profile=profile, settings=get_current_settings()),
    ):
        assert flow(map_on_the_cluster)(scheduler.scheduler_address) == [1]
    traffic = b"".join(sent)
    assert (b"settings_context" in traffic, b"hunter2" in traffic) == (tracked, False)


@pytest.mark.parametrize(
    ("answer", "reached"),
    [(Answer(200, "true"), True), (Answer(502), False), (Answer(200, "<p>Log in</p>"), False)],
)
def test_only_prefects_own_answer_shows_that_it_is_reachable(answer, reached):
    from decklore.flows.cluster import _reaches

    with Stub(lambda _: answer) as server:
        assert _reaches(f"{server.url}/api") == reached
        server.shutdown()


def test_jobs_come_back_in_order_and_are_taken_only_as_there_is_room(mapper):
    jobs = iter(range(-20, 0))
    results = mapper(abs, jobs)

    assert next(results) == 20
    assert next(jobs) == -17
    assert list(results) == [19, 18, *range(16, 0, -1)]


def test_a_fault_in_a_job_is_not_blamed_on_the_cluster(mapper):
    with pytest.raises(ValueError, match="invalid literal"):
        list(mapper(int, ["1", "x"]))


def test_losing_the_scheduler_midway_gets_a_plain_error(mapper, scheduler):
    results = mapper(abs, range(20))
    next(results)
    scheduler.close()

    with pytest.raises(DeckloreError, match="lost the Dask scheduler"):
        list(results)


def test_refresh_builds_on_the_cluster_in_the_settings_and_will_not_wait_for_ever(
    cli, scheduler, folder, monkeypatch
):
    monkeypatch.setattr("decklore.flows.cluster.WORKER_SECONDS", 0.2)
    with folder.settings.open("a") as settings:
        settings.write(f'[build]\ncluster = "{scheduler.scheduler_address}"\n')

    result = cli("refresh", "--data", folder.root)

    assert (result.status, "has no workers" in result.out) == (1, True)
    assert not folder.database.exists()


def test_an_unreachable_scheduler_gets_a_plain_error(cli, tmp_path, closed_port):
    result = cli("build", "--cluster", f"tcp://127.0.0.1:{closed_port}", "--data", tmp_path)

    assert (result.status, "cannot reach a Dask scheduler" in result.err) == (1, True)


@pytest.mark.parametrize("address", ["http://127.0.0.1:1", "127.0.0.1:port", "tcp://127.0.0.1"])
def test_what_is_no_address_is_refused(cli, tmp_path, address):
    result = cli("build", "--cluster", address, "--data", tmp_path)

    assert (result.status, "not a scheduler's address" in result.err) == (2, True)


def test_a_missing_extra_is_named(cli, tmp_path, closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "prefect_dask.task_runners", None)

    result = cli("build", "--cluster", f"tcp://127.0.0.1:{closed_port}", "--data", tmp_path)

    assert (result.status, "[dask]" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("api", "scheduler_at", "allowed"),
    [
        ({"key": "k"}, "tls://cluster.invalid:1", True),
        ({}, "tcp://cluster.invalid:1", True),
        ({"auth_string": "a:b"}, "tcp://cluster.invalid:1", False),
        ({"auth_string": "a:b", "url": "https://p.invalid"}, "tcp://127.0.0.1:1", False),
        ({"url": "https://a:b@p.invalid"}, "tcp://127.0.0.1:1", False),
    ],
)
def test_where_prefects_settings_may_travel(api, scheduler_at, allowed):
    from prefect.settings import Settings

    from decklore.flows.credentials import may_travel

    assert may_travel(Settings(api={"url": "http://127.0.0.1:1"} | api), [scheduler_at]) == allowed
