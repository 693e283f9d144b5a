"""Defines what a source's crawl remembers between runs, in `raw/crawl/SOURCE.json`.

Every field has a default and unknown ones are ignored, so any release reads any other's file.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
from msgspec import Struct

from decklore.errors import DeckloreError
from decklore.files import write_whole
from decklore.store.folder import DataFolder

NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class Lead(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A listing's link to a deck, whose cards have to be fetched with a separate request."""

    source_id: str
    revision: str | None = None
    changed_after: str | None = None
    """The earliest time of the last change, if only roughly known.

    `revision` is then the latest.
    """
    facts: dict[str, str] = {}
    """Other details from the listing that the adapter needs in order to fetch and read the deck."""


class DeferredDeck(Struct, omit_defaults=True):
    """A deck that could not be fetched, and is to be retried once `due` has passed."""

    lead: Lead
    due: datetime
    tries: int = 1


class Stretch(Struct, omit_defaults=True):
    """Consecutive pages of a listing whose decks are all stored or deferred."""

    top: list[int] = []
    """Digests of the stretch's first decks, which identify it after the listing has shifted."""
    cursor: str | None = None
    """The cursor of the stretch's last page."""
    ended: datetime | None = None
    """The time at which the stretch first reached the end of the listing."""
    capped: bool = False


class ListingPosition(Struct, omit_defaults=True):
    stretches: list[Stretch] = []
    """The parts of the listing that have been crawled, newest first, with gaps between them."""
    finished: datetime | None = None
    overflowed: datetime | None = None
    """The last time that decks were found to lie beyond the site's paging cap."""


class RefusedDownload(Struct, frozen=True):
    """A record of a download that was fetched in full but failed its checks."""

    at: datetime
    reason: str
    times: int = 1
    """The number of consecutive times that the download has failed its checks."""


class CrawlState(Struct, omit_defaults=True):
    running: bool = False
    """Whether a crawl is in progress. If it is true when a run starts, the last run was killed."""
    delay: float = 0.0
    crawl_delay: float = 0.0
    not_before: datetime | None = None
    cooldown_until: datetime | None = None
    cooldown_reason: str | None = None
    last_success: datetime | None = None
    last_error: str | None = None
    last_error_at: datetime | None = None
    positions: dict[str, ListingPosition] = {}
    deferred: dict[str, DeferredDeck] = {}
    refused_downloads: dict[str, RefusedDownload] = {}
    """The downloads whose latest files failed their checks, by name."""
    other_hosts: dict[str, "CrawlState"] = {}
    """The pacing state of each of the source's other hosts, by host name."""

    @property
    def is_cooling_down(self) -> bool:
        return seconds_until(self.cooldown_until) > 0


def now() -> datetime:
    return datetime.now(UTC)


def after(seconds: float) -> datetime:
    return now() + timedelta(seconds=seconds)


def seconds_until(moment: datetime | None) -> float:
    return moment.timestamp() - now().timestamp() if moment else 0.0


def as_text(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def load_state(folder: DataFolder, source: str) -> CrawlState:
    path = _path(folder, source)
    try:
        return (
            msgspec.json.decode(path.read_bytes(), type=CrawlState)
            if path.exists()
            else CrawlState()
        )
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        # Starting afresh without a word could cut a cool-down short.
        raise DeckloreError(
            f"{path} is damaged ({error}). Delete it: the next crawl finds its place again, and "
            "fetches no stored deck twice."
        ) from error


def save_state(folder: DataFolder, source: str, state: CrawlState) -> None:
    write_whole(_path(folder, source), msgspec.json.encode(state))


def _path(folder: DataFolder, source: str) -> Path:
    return folder.raw / "crawl" / f"{source}.json"
