"""Puts the site together, either to write it whole or to serve it one path at a time."""

from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from decklore.corpus.corpus import Corpus
from decklore.errors import DeckloreError
from decklore.site.report.installing import installing
from decklore.site.report.lookups import Lookups, data_folder
from decklore.site.report.pages import page_makers
from decklore.site.templating import Templates
from decklore.store.folder import DataFolder
from decklore.store.memory import release_memory
from decklore.store.outputs import check_output, output_folder
from decklore.store.raw.log import read_log


class Site:
    """The pages, assets and data files of one build.

    `links` adds items to every page's navigation. It maps the text of each to its path.
    """

    def __init__(self, corpus: Corpus, links: Mapping[str, str] = {}) -> None:
        self.templates = Templates(corpus.pages, links)
        self._pages = page_makers(corpus.pages, self.templates)
        self._lookups, self._data = Lookups(corpus.pages), data_folder(corpus.pages)
        assets = files("decklore.site").joinpath("assets").iterdir()
        self._assets = {f"assets/{asset.name}": asset for asset in assets}

    def read(self, path: str) -> bytes | None:
        """Make the file at a path such as `duel/UB.html`, or return None if there is none."""
        if path in self._assets:
            return self._assets[path].read_bytes()
        if path in self._pages:
            return self._pages[path]().encode()
        folder, _, file = path.rpartition("/")
        return self._lookups.read(file) if folder == self._data else None

    def files(self) -> Iterator[tuple[str, bytes]]:
        yield from ((path, asset.read_bytes()) for path, asset in self._assets.items())
        yield from ((path, make().encode()) for path, make in self._pages.items())
        yield from ((f"{self._data}/{file}", content) for file, content in self._lookups.files())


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
            for path, content in Site(corpus).files():
                (new / path).parent.mkdir(parents=True, exist_ok=True)
                (new / path).write_bytes(content)
    except OSError as error:
        raise DeckloreError(
            f"could not write {report}: {error.strerror or error}. The last report "
            "stays in place. Check that the disk has room and can be written to."
        ) from error
    return report / "index.html"
