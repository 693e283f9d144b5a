"""Moves a new report into a folder that may also hold the user's own files.

Each file is renamed into place, the index of each build has a folder of its own, and the other data
files are named after their content. So wherever a run is killed, every page, old or new, still
finds the data that it was written for. A file that would not change is not touched.
"""

import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from decklore.errors import InputError

_UNFINISHED = ".decklore-unfinished"
_STYLE_SHEET = "assets/decklore.css"
_TITLE_END = " · decklore</title>".encode()
_SCRIPT_END = b'")\n'
_DATA_FILE = re.compile(
    r"data/(\d+T\d+/)?(index|pictures|(card|commander|theme)-\d+)\.js"
    r"|data/shards/(pictures|card|commander|theme)-[0-9a-f]+\.js"
)


class Installation:
    """Collects the files of a new report. Several threads may add to it."""

    def __init__(self, report: Path) -> None:
        self._report = report
        self.written: set[str] = set()
        self.kept: set[str] = set()

    def write(self, name: str, content: bytes) -> None:
        """Add a file, or keep the last report's if that is the same."""
        old, new = self._report / name, self._report / _UNFINISHED / name
        if _plain_file_size(old) == len(content) and old.read_bytes() == content:
            self.keep(name)
        else:
            new.parent.mkdir(parents=True, exist_ok=True)
            new.write_bytes(content)
            self.written.add(name)

    def keep(self, name: str) -> None:
        self.kept.add(name)

    def has_script(self, name: str) -> bool:
        """Tell whether the last report has a data file, and it has not been cut short."""
        if (size := _plain_file_size(self._report / name) or 0) < len(_SCRIPT_END):
            return False
        with (self._report / name).open("rb") as file:
            file.seek(size - len(_SCRIPT_END))
            return file.read() == _SCRIPT_END


@contextmanager
def installing(report: Path) -> Iterator[Installation]:
    """Yield a new report to fill. Its files then replace those of the last one."""
    if report.is_file():
        raise _in_the_way(report)
    if report.is_symlink() and not report.exists():
        raise InputError(f"{report} links to {report.readlink()}, which is missing. Create it.")
    report.mkdir(exist_ok=True)
    # Inside the report, since a link may have put that on another disk than the data folder.
    site = report / _UNFINISHED
    shutil.rmtree(site, ignore_errors=True)
    site.mkdir()
    try:
        yield (installation := Installation(report))
        _install(installation, report)
    finally:
        shutil.rmtree(site, ignore_errors=True)


def uninstall(report: Path) -> bool:
    """Delete the report's pages and data, not the user's files. Return whether any went."""
    shutil.rmtree(report / _UNFINISHED, ignore_errors=True)
    names = _file_names(report, "**/*.html") | _file_names(report, "data/**/*.js")
    ours = [report / name for name in names if _is_ours(report, name)]
    for path in ours:
        path.unlink()
    return bool(ours)


def _install(installation: Installation, report: Path) -> None:
    site, names = report / _UNFINISHED, sorted(installation.written, key=_moving_order)
    for name in names:
        _check_room(report, name)
    for name in names:
        (report / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            (site / name).replace(report / name)
        except OSError:
            # A subfolder may link to another disk, and Windows replaces no file that is open.
            shutil.copyfile(site / name, report / name)
    for name in _file_names(report, "data/**/*.js") - installation.written - installation.kept:
        if _DATA_FILE.fullmatch(name) and _is_ours(report, name):
            (report / name).unlink()
            with suppress(OSError):
                (report / name).parent.rmdir()


def _file_names(folder: Path, pattern: str) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.glob(pattern) if path.is_file()}


def _plain_file_size(path: Path) -> int | None:
    """Return the size of a file, or None if it is missing, a folder or a link."""
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.lstat()
        return status.st_size if stat.S_ISREG(status.st_mode) else None
    return None


def _moving_order(name: str) -> tuple[bool, ...]:
    """Return a sort key that moves each file after those that it refers to.

    The style sheet marks the assets as decklore's, and `index.html` marks the report as complete.
    """
    is_page, is_index = name.endswith(".html"), name.endswith("/index.js")
    return name != _STYLE_SHEET, is_page, is_index, name == "index.html"


def _check_room(report: Path, name: str) -> None:
    path = report / name
    if (path.exists() or path.is_symlink()) and not _is_ours(report, name):
        raise _in_the_way(path)
    for parent in Path(name).parents:
        if (report / parent).is_file():
            raise _in_the_way(report / parent)


def _is_ours(report: Path, name: str) -> bool:
    """Tell whether decklore wrote a file, and so may replace or delete it."""
    path = report / name
    if path.is_symlink() or not path.is_file():
        return False
    if name.startswith("assets/"):
        return (report / _STYLE_SHEET).exists()
    with path.open("rb") as file:
        start = file.read(2048)
    # A power cut may leave a new file empty.
    return not start or start.startswith(b"deliver(") or _TITLE_END in start


def _in_the_way(path: Path) -> InputError:
    return InputError(
        f"the report needs the place of {path}, which decklore did not write, so nothing was "
        "changed. Move it away and run this again."
    )
