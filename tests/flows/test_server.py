import httpx
import pytest

pytestmark = pytest.mark.xdist_group("prefect")


def test_the_private_server_needs_its_password(server):
    address = f"{server.environment['PREFECT_API_URL']}/flows/filter"

    assert httpx.post(address, json={}).status_code == 401


def test_telemetry_is_off_on_both_sides(server):
    from prefect.settings import get_current_settings

    api = server.environment["PREFECT_API_URL"]
    login = tuple(server.environment["PREFECT_API_AUTH_STRING"].split(":"))
    on_the_server = httpx.get(f"{api}/admin/settings", auth=login).json()

    assert on_the_server["server"]["analytics_enabled"] is False
    assert get_current_settings().cloud.enable_orchestration_telemetry is False
