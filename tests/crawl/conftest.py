import pytest

from decklore import files
from decklore.crawl.http import pace
from decklore.crawl.run import crawl_source
from decklore.settings import Settings, SourceSettings
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore, read_batch
from tests.crawl.stub import Stub


@pytest.fixture(autouse=True)
def _isolated(monkeypatch):
    # A later test may be given a port on which an earlier one was told to wait.
    monkeypatch.setattr(pace, "_hosts", {})
    monkeypatch.delenv("TOPDECK_API_KEY", raising=False)
    # These tests write thousands of small files, and none of them cuts the power.
    monkeypatch.setattr(files, "sync", lambda _: None)


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


@pytest.fixture
def serve():
    sites = []

    def start(answer, robots=None):
        sites.append(Stub(answer, robots))
        return sites[-1]

    yield start
    for site in sites:
        site.shutdown()
        site.server_close()


@pytest.fixture
def crawl(folder):
    """One run of a source against a loopback site."""

    def run(site, source="tappedout", *, pace=0.0001, timeout=30, contact=None, **options):
        chosen = SourceSettings(base_url=site.url, pace=pace, timeout=timeout, contact=contact)
        settings = Settings(sources={source: chosen})
        return crawl_source(source, folder, RawStore(folder), settings, **options)

    return run


@pytest.fixture
def stored(folder):
    """The raw store's decks by id, with `cards` as a mapping."""

    def read():
        batches = map(read_batch, RawStore(folder).batches())
        return {
            row["source_id"]: row
            | {"cards": dict(zip(row["cards"], row["quantities"], strict=True))}
            for batch in batches
            for row in batch.to_pylist()
        }

    return read


@pytest.fixture
def everything_kept(folder, stored):
    """All that is in the data folder as text, to look for what must not be there."""

    def read():
        files = [path for path in folder.root.rglob("*.*") if path.suffix != ".parquet"]
        return repr(stored()) + "".join(path.read_text("latin-1") for path in files)

    return read
