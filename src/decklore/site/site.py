"""The report: a static site that opens from disk and asks the network for nothing."""

import shutil
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from decklore.corpus.corpus import Corpus
from decklore.errors import DeckloreError
from decklore.site.installing import installing
from decklore.site.lookups import data_folder, write_lookups
from decklore.site.pages import write_pages
from decklore.store.folder import DataFolder
from decklore.store.outputs import check_output, output_folder

_BOKEH_SCRIPTS = ("bokeh.min.js", "bokeh-api.min.js")


def current_report(folder: DataFolder) -> Path | None:
    """The first page, if it shows the last build."""
    index = folder.report / "index.html"
    with Corpus(folder.root) as corpus:
        is_current = index.is_file() and data_folder(corpus.pages).encode() in index.read_bytes()
    return index if is_current else None


def write_report(folder: DataFolder) -> Path:
    """Write the site over the last one, and return its first page."""
    report = output_folder(folder, "report")
    check_output(report, folder)
    lock = FileLock(report / ".lock") if folder.is_database_file else folder.writing()
    try:
        with Corpus(folder.root) as corpus, lock, installing(report) as site:
            _copy_assets(site / "assets")
            write_pages(corpus.pages, site)
            write_lookups(corpus.pages, site)
    except OSError as error:
        raise DeckloreError(
            f"could not write {report}: {error.strerror or error}. The last report "
            "stays in place. Check that the disk has room and can be written to."
        ) from error
    return report / "index.html"


def _copy_assets(assets: Path) -> None:
    # Contents only: an installed package may be read-only, and its copy must stay removable.
    assets.mkdir()
    for asset in files("decklore.site").joinpath("assets").iterdir():
        (assets / asset.name).write_bytes(asset.read_bytes())
    bokeh = distribution("bokeh")
    for name in _BOKEH_SCRIPTS:
        shutil.copyfile(str(bokeh.locate_file(f"bokeh/server/static/js/{name}")), assets / name)
