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


def test_a_half_made_database_is_left_to_prefects_migrations(tmp_path, monkeypatch):
    from decklore.flows import private_server

    def fail_halfway(database):
        database.write_text("half a database")
        raise ImportError

    monkeypatch.setattr(private_server, "_create_tables", fail_halfway)
    assert private_server._needs_migrations(tmp_path / "prefect.db")
    assert not list(tmp_path.iterdir())
