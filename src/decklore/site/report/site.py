"""Puts the site together, either to write it whole or to serve it one path at a time."""

import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from decklore.corpus.corpus import Corpus
from decklore.corpus.site_data.report_cache import ReportCache
from decklore.errors import DeckloreError
from decklore.site.report.installing import Installation, installing
from decklore.site.report.lookups import Lookups, data_folder
from decklore.site.report.pages import page_makers
from decklore.site.templating import Templates
from decklore.store.folder import DataFolder
from decklore.store.memory import release_memory
from decklore.store.outputs import check_output, output_folder
from decklore.store.raw.log import read_log

_SWITCH_SECONDS = 0.0002


class Site:
    """The pages, assets and data files of one build.

    `links` adds items to every page's navigation. It maps the text of each to its path.
    """

    def __init__(
        self, corpus: Corpus, links: Mapping[str, str] = {}, cache: ReportCache | None = None
    ) -> None:
        pages, self._cache = corpus.pages, cache or ReportCache()
        self.templates = Templates(pages, links)
        self._pages = page_makers(pages, self.templates, self._cache)
        self._lookups = Lookups(pages.profiles(self._cache), data_folder(pages))
        assets = files("decklore.site").joinpath("assets").iterdir()
        self._assets = {f"assets/{asset.name}": asset for asset in assets}

    def read(self, path: str) -> bytes | None:
        """Make the file at a path such as `duel/UB.html`, or return None if there is none."""
        if path in self._assets:
            return self._assets[path].read_bytes()
        if path in self._pages:
            return self._pages[path]().encode()
        return self._lookups.read(path)

    def write(self, site: Installation) -> None:
        # The pages keep Python busy, whereas DuckDB, polars and zlib do the work of the data files.
        with _quick_thread_switches(), ThreadPoolExecutor(1) as thread:
            lookups = thread.submit(self._lookups.write, site, self._cache)
            for path, asset in self._assets.items():
                site.write(path, asset.read_bytes())
            for path, make in self._pages.items():
                site.write(path, make().encode())
            lookups.result()
        self._cache.delete_unused()


@contextmanager
def _quick_thread_switches() -> Iterator[None]:
    """Keep a thread from waiting 5 ms for the interpreter after each of its many short calls."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def current_report(folder: DataFolder) -> Path | None:
    """Return the path of the report's first page, or None unless it shows the last build."""
    index = folder.report / "index.html"
    with Corpus(folder.root) as corpus:
        is_current = index.is_file() and data_folder(corpus.pages).encode() in index.read_bytes()
    return index if is_current else None


def write_report(folder: DataFolder) -> Path:
    """Write the site over the last one, and return its first page."""
    report = output_folder(folder, "report")
    check_output(report, folder)
    # In a refresh, the build has just run in this process.
    release_memory()
    lock = FileLock(report / ".lock") if folder.is_database_file else folder.writing()
    try:
        with Corpus(folder.root) as corpus, lock, installing(report) as new:
            if read_log(folder).has_erased_since(corpus.pages.built_at):
                raise DeckloreError(
                    "the last build still holds what was erased since. Run `decklore build` first."
                )
            Site(corpus, cache=ReportCache(folder)).write(new)
    except OSError as error:
        raise DeckloreError(
            f"could not write {report}: {error.strerror or error}. The last report "
            "stays in place. Check that the disk has room and can be written to."
        ) from error
    return report / "index.html"
