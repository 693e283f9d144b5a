"""Brings a download up to date. Every publisher's module calls `update`."""

import re
import shutil
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from decklore.crawl.adapter import Reply, Request
from decklore.crawl.errors import PageError, TransientError, UnparsableError
from decklore.crawl.http.responses import http_date
from decklore.crawl.session import CrawlSession
from decklore.crawl.state import RefusedDownload, as_text, now
from decklore.errors import InputError
from decklore.store.downloads.download import Download, record_history, store_download
from decklore.store.downloads.snapshots import (
    Snapshot,
    SnapshotFile,
    incoming,
    stored_snapshots,
    update_manifest,
)

DUE_AFTER = timedelta(days=7)
"""The age at which a weekly download, or a file with no ETag or date, is fetched again."""

_MAX_BYTES = 2 << 30


def update(
    session: CrawlSession,
    download: Download,
    address: Callable[[str], str] = "/{}".format,
    *,
    has_checksums: bool = False,
    is_weekly: bool = False,
    as_of: date | None = None,
) -> None:
    """Fetch what has changed or is due, and keep it as a new snapshot if it passes the checks.

    `address` says where the file of a name is. With `has_checksums`, a `.sha256` lies beside it.
    With `is_weekly`, the host is left alone for a week after it has sent the files.
    """
    folder = session.folder
    last = next(iter(stored_snapshots(folder, download.name)), None)
    record_history(folder, download)
    if is_weekly and _is_waiting(session, download, last):
        return
    fetch = _fetch_by_checksum if has_checksums else _fetch_by_validators
    with incoming(folder, download.name) as gathered:
        files = {}
        for name in download.files:
            session.report(f"fetching {name}")
            stored = last.files[name] if last and last.holds_whole(folder, name) else None
            files[name] = fetch(session, address(name), gathered / name, stored)
        fetched = {name for name in files if (gathered / name).exists()}
        refused = session.state.refused_downloads.pop(download.name, None)
        if not fetched:
            return
        if last and _has_content(last, files) and last.is_whole(folder):
            update_manifest(folder, replace(last, files=files))
            return
        if last:
            for name in files.keys() - fetched:
                shutil.copyfile(last.directory(folder) / name, gathered / name)
        session.report(f"checking the {download.title}")
        try:
            store_download(
                folder, download, gathered, files, as_of or _modified(files), force=session.force
            )
        except InputError as error:
            reason = f"{error}{' The last good copy is kept.' if last else ''}"
            times = refused.times + 1 if refused else 1
            session.state.refused_downloads[download.name] = RefusedDownload(now(), reason, times)
            raise PageError(reason) from error
    session.notes.append(f"New {download.title}.")


def _is_waiting(session: CrawlSession, download: Download, last: Snapshot | None) -> bool:
    """Return whether a weekly download was fetched less than a week ago.

    If that download failed its checks, raise `PageError` instead until the week is over.
    """
    has_good_copy = last is not None and last.is_whole(session.folder)
    refused = session.state.refused_downloads.get(download.name)
    if refused is None:
        files = last.files.values() if last and has_good_copy else ()
        return any(_is_recent(file.fetched_at) for file in files)
    # Whoever has nothing to use in the meantime gets one more try.
    may_retry = session.force or (not has_good_copy and refused.times == 1)
    if _is_recent(refused.at) and not may_retry:
        due = as_text(refused.at + DUE_AFTER)
        raise PageError(f"{refused.reason} Without --force it is not fetched again before {due}.")
    return False


def _is_recent(moment: datetime) -> bool:
    return timedelta(0) <= now() - moment < DUE_AFTER


def _has_content(snapshot: Snapshot, files: Mapping[str, SnapshotFile]) -> bool:
    return replace(snapshot, files=dict(files)).sha256 == snapshot.sha256


def _modified(files: Mapping[str, SnapshotFile]) -> date | None:
    moments = (http_date(file.last_modified or "") for file in files.values())
    return max((moment.date() for moment in moments if moment), default=None)


def _fetch_by_checksum(
    session: CrawlSession, path: str, to: Path, stored: SnapshotFile | None
) -> SnapshotFile:
    # A second round, since the day's new build may come out between the two requests.
    for _ in range(2):
        checksum = session.fetch(Request(f"{path}.sha256"), _read_checksum)
        if stored and stored.sha256 == checksum:
            to.unlink(missing_ok=True)
            return stored
        got = session.client.download(Request(path, max_bytes=_MAX_BYTES), to)
        if got and got.sha256 == checksum:
            return got
    raise PageError(f"{to.name} does not match its checksum, and was not kept.")


def _read_checksum(reply: Reply) -> str:
    text = reply.text.strip().lower()
    if re.match(r"[0-9a-f]{64}\b", text):
        return text[:64]
    if re.fullmatch(r"[0-9a-f]*", text):
        raise TransientError("the checksum was cut short")
    raise UnparsableError("it is no SHA-256 checksum")


def _fetch_by_validators(
    session: CrawlSession, path: str, to: Path, stored: SnapshotFile | None
) -> SnapshotFile:
    is_same_file = stored and urlsplit(stored.origin).path.endswith(urlsplit(path).path)
    known = stored if is_same_file else None
    if known and not known.conditions and _is_recent(known.fetched_at):
        return known
    got = session.client.download(Request(path, max_bytes=_MAX_BYTES), to, known)
    if got is None:
        assert known is not None
        return known
    # A host that sends the same file in spite of the conditions is left alone until it is due.
    if known and known.conditions and known.sha256 == got.sha256:
        return replace(got, etag=None, last_modified=None)
    return got
