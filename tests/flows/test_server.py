import os
import subprocess
import sys

import httpx
import pytest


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


_WITH_UNUSABLE_MODELS = """
from decklore.flows import private_server

def fail_halfway(database):
    database.write_text("half a database")
    raise ImportError

private_server._create_tables = fail_halfway
private_server._main()
"""


def test_the_private_server_falls_back_on_prefects_migrations():
    with subprocess.Popen(
        [sys.executable, "-c", _WITH_UNUSABLE_MODELS],
        env={key: value for key, value in os.environ.items() if not key.startswith("PREFECT")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        address = f"http://127.0.0.1:{int(process.stdout.readline())}/api/flows/"
        created = httpx.post(address, json={"name": "any"}, timeout=300, trust_env=False)

    assert created.status_code == 201
