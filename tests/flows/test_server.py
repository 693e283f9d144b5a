import gzip
import sqlite3
from contextlib import closing

import httpx
import pytest

from decklore.files import write_whole
from decklore.store.folder import DataFolder


@pytest.mark.xdist_group("prefect")
def test_the_private_server_needs_its_password(server):
    address = f"{server.environment['PREFECT_API_URL']}/flows/filter"

    assert httpx.post(address, json={}).status_code == 401


@pytest.mark.xdist_group("prefect")
def test_telemetry_is_off_on_both_sides(server):
    from prefect.settings import get_current_settings

    api = server.environment["PREFECT_API_URL"]
    login = tuple(server.environment["PREFECT_API_AUTH_STRING"].split(":"))
    on_the_server = httpx.get(f"{api}/admin/settings", auth=login).json()

    assert on_the_server["server"]["analytics_enabled"] is False
    assert get_current_settings().cloud.enable_orchestration_telemetry is False


@pytest.mark.xdist_group("prefect")
def test_the_cached_database_is_migrated_and_holds_no_run(server, migrated, tmp_path):
    from decklore.flows.server_process import _cached_database

    (tmp_path / "copy.db").write_bytes(_cached_database(migrated))
    with closing(sqlite3.connect(tmp_path / "copy.db")) as database:
        assert database.execute("select count(*) from flow_run").fetchall() == [(0,)]


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda whole: whole[:-9], lambda whole: whole.replace(b"t", b"x")]
)
def test_a_damaged_cached_database_is_not_used(prefect_environment, tmp_path, damage):
    from decklore.flows.server_process import _cache_file, _cached_database

    folder = DataFolder(tmp_path)
    write_whole(_cache_file(folder), damage(gzip.compress(b"tables", compresslevel=0)))
    assert _cached_database(folder) == b""
