import pytest

from decklore import files
from decklore.crawl.run import crawl_source
from decklore.demo.site import PATHS, DemoSite
from decklore.settings import Settings, SourceSettings
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.known_world import KnownWorld
from tests.store.conftest import run  # noqa: F401


@pytest.fixture(autouse=True)
def _no_power_cuts(monkeypatch):
    monkeypatch.setattr(files, "sync", lambda _: None)


@pytest.fixture(scope="session")
def world():
    """Its downloads, without its decks."""
    return KnownWorld(0)


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


@pytest.fixture
def site(world):
    return DemoSite(world)


@pytest.fixture
def crawl(site, folder):
    """One run of a source against the world's site, whose log then holds that run alone."""

    def run_once(source, foreign_names=False, **budget):
        site.log.clear()
        chosen = SourceSettings(
            base_url=url + PATHS[source], pace=1e-4, foreign_names=foreign_names
        )
        settings = Settings(sources={source: chosen})
        return crawl_source(source, folder, RawStore(folder), settings, **budget)

    with site.serving() as url:
        yield run_once
