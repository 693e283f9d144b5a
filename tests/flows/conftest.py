import socket
from dataclasses import dataclass

import pytest

from decklore.demo.site import DemoSite
from decklore.store.folder import DataFolder
from tests.flows.settings import settings_of
from tests.known_world import KnownWorld


@pytest.fixture(scope="session")
def prefect_environment(tmp_path_factory):
    """Keeps Prefect off the user's own home and server. Import it only after this."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect")))
        for name in ("PREFECT_API_URL", "PREFECT_API_KEY", "PREFECT_PROFILE"):
            patch.delenv(name, raising=False)
        import decklore.flows  # noqa: F401

        yield


@pytest.fixture(scope="session")
def migrated(pytestconfig):
    """A folder whose cache keeps Prefect's empty database from one test run to the next."""
    return DataFolder(pytestconfig.cache.mkdir("prefect"))


@dataclass
class Server:
    client: object
    environment: dict
    """What points another process at it."""


@pytest.fixture(scope="session")
def server(prefect_environment, migrated):
    """One real Prefect server, which commands run in this process take for the user's own."""
    from prefect import get_client
    from prefect.settings import get_current_settings

    from decklore.flows.server import private_server
    from decklore.flows.server_process import ServerProcess

    with (
        private_server(ServerProcess(migrated, schedules=True)),
        get_client(sync_client=True) as client,
    ):
        api = get_current_settings().api
        password = api.auth_string.get_secret_value()
        yield Server(client, {"PREFECT_API_URL": api.url, "PREFECT_API_AUTH_STRING": password})


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture(scope="session")
def small_world():
    """Few decks, so that a build takes little time."""
    return KnownWorld(5)


@pytest.fixture
def site(small_world):
    return DemoSite(small_world)


@pytest.fixture
def folder(site, tmp_path):
    """A data folder whose only sources are on the site. Each download adds to a build's time."""
    folder = DataFolder(tmp_path)
    with site.serving() as url:
        folder.settings.write_text(settings_of(url, "mtgjson", "tappedout"))
        yield folder
