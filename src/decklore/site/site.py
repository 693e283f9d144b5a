"""The report: a static site that opens from disk and asks the network for nothing."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

import duckdb

from decklore.corpus.corpus import Corpus
from decklore.errors import DeckloreError, InputError
from decklore.site.lookups import write_lookups
from decklore.site.pages import write_pages
from decklore.store.folder import DataFolder

_ASSETS = Path(__file__).with_name("assets")
_BOKEH_SCRIPTS = ("bokeh.min.js", "bokeh-api.min.js")
# Every report holds this file, which tells one from somebody's own folder of the same name.
_MARK = "assets/decklore.css"


def current_report(folder: DataFolder) -> Path | None:
    """The first page, if it was written since the last build."""
    index = folder.report / "index.html"
    is_current = index.exists() and index.stat().st_mtime >= folder.database.stat().st_mtime
    return index if is_current else None


def write_report(folder: DataFolder) -> Path:
    """Write the site aside, put it in the old one's place, and return its first page."""
    with Corpus(folder.root) as corpus, folder.writing():
        _refuse_foreign(folder.report)
        # The folder's next writer clears the staging area if this one is killed.
        site = folder.staging / "report"
        try:
            _copy_assets(site / "assets")
            write_pages(corpus.pages, site)
            write_lookups(corpus.pages, site / "data")
            _swap(site, folder.report)
        except duckdb.CatalogException as error:
            raise InputError(
                f"{folder.database} lacks some of decklore's tables. Run `decklore build`."
            ) from error
        except OSError as error:
            raise DeckloreError(
                f"could not write {folder.report}: {error.strerror or error}. The last report "
                "stays in place. Check that the disk has room and can be written to."
            ) from error
        finally:
            folder.settle_staging()
    return folder.report / "index.html"


def _refuse_foreign(report: Path) -> None:
    if report.is_file() or (any(report.glob("*")) and not (report / _MARK).exists()):
        raise InputError(
            f"{report} is not a report that decklore wrote, so it was left alone. "
            "Move it away and run this again."
        )


def _copy_assets(assets: Path) -> None:
    # Contents only: an installed package may be read-only, and its copy must stay removable.
    assets.mkdir(parents=True)
    for asset in _ASSETS.iterdir():
        shutil.copyfile(asset, assets / asset.name)
    bokeh = distribution("bokeh")
    for name in _BOKEH_SCRIPTS:
        shutil.copyfile(str(bokeh.locate_file(f"bokeh/server/static/js/{name}")), assets / name)


def _swap(site: Path, report: Path) -> None:
    old = site.with_name("old-report")
    try:
        if report.exists():
            report.rename(old)
        site.rename(report)
    finally:
        if old.exists() and not report.exists():
            old.rename(report)
