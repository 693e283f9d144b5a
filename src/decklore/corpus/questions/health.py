"""Answers `decklore status`: checks a data folder's health without taking its lock."""

from datetime import date, datetime, timedelta
from typing import Literal

import polars as pl
from msgspec import Struct

from decklore.corpus.questions.changes import source_changes
from decklore.crawl.state import NEVER, CrawlState, as_text, load_state, now, seconds_until
from decklore.decks.record import PRECON_SOURCE, source_key
from decklore.errors import DeckloreError
from decklore.settings import Settings, load_settings
from decklore.sources import SOURCES
from decklore.store.catalog import card_list_in_use, card_lists
from decklore.store.downloads.snapshots import snapshot_in_use, stored_snapshots
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database, build_summary
from decklore.store.raw.batches import DamagedBatchError
from decklore.store.raw.card_lists import ImportedList, missing_inputs
from decklore.store.raw.copies import choose
from decklore.store.raw.decks import RawStore
from decklore.store.raw.history import damaged_history
from decklore.store.raw.log import Log, read_log
from decklore.store.refreshes import read_refreshes

QUIET_AFTER = timedelta(days=14)
"""A site whose crawls have brought no new or changed deck for this long has gone quiet."""
REJECTIONS_JUMP = 0.25
"""A source is reported if its share of rejected decks rises by this much among its new decks."""
FEWEST_NEW_REJECTIONS = 5

Condition = Literal[
    "ok", "failing", "cooling down", "stale", "quiet", "not crawled", "off", "imported", "removed"
]


class SourceHealth(Struct):
    """The state of one source of decks: how many it has given, and how its crawls have gone."""

    source: str
    state: Condition
    decks: int
    last_success: datetime | None = None
    last_error: str | None = None
    last_error_at: datetime | None = None
    cooldown_until: datetime | None = None
    decks_to_retry: int = 0
    last_deck_at: datetime | None = None
    """When its latest new or changed deck was stored."""


class BuildHealth(Struct):
    """When the published build was made, and how many decks it accepted and rejected."""

    built_at: datetime
    decks: dict[str, int]
    rejected: int
    is_outdated: bool


class DownloadHealth(Struct):
    """The snapshot of a download that is in use."""

    name: str
    source: str
    as_of: date
    fetched_at: datetime


class LogLine(Struct):
    """One import or removal in the raw store's log, and whether it still applies."""

    number: int
    at: datetime
    what: str
    state: Literal["in force", "undone", "removed"]


class Health(Struct):
    ok: bool
    problems: list[str]
    sources: list[SourceHealth]
    cards_stored_at: datetime | None
    cards_as_of: date | None
    build: BuildHealth | None
    log: list[LogLine]
    downloads: list[DownloadHealth]


def check_health(folder: DataFolder, max_age_hours: float | None = None) -> Health:
    """Check the sources, the raw store, the downloads and the build, and list any problems.

    With `max_age_hours`, each source that is switched on must have succeeded within that time.
    """
    folder.refuse_database_file()
    store, log = RawStore(folder), read_log(folder)
    sources = _sources(store, log, max_age_hours)
    problems = [f"{one.source}: {problem}" for one in sources if (problem := _problem(one))]
    problems += [str(DamagedBatchError(path, lost)) for path, lost in store.damage().items()]
    downloads, damage = _downloads(folder)
    problems += damage + missing_inputs(folder) + read_refreshes(folder).problems
    if not card_lists(folder) and not any(one.decks for one in sources) and not problems:
        problems.append(f"{folder.root} holds nothing yet. Run `decklore refresh`.")
    cards = build = None
    try:
        cards = card_list_in_use(folder) if card_lists(folder) else None
        if summary := build_summary(folder):
            rejected = sum(summary.rejections.values())
            build = BuildHealth(summary.built_at, summary.decks, rejected, summary.is_outdated)
            if not summary.is_outdated:
                problems += summary.model_problems + _jumps_in_rejections(folder)
    except DeckloreError as error:
        problems.append(str(error))
    stored_at = None
    if cards:
        stored_at = cards.imported_at if isinstance(cards, ImportedList) else cards.fetched_at
    as_of = cards.as_of if cards else None
    return Health(
        not problems, problems, sources, stored_at, as_of, build, _log_lines(log), downloads
    )


def _downloads(folder: DataFolder) -> tuple[list[DownloadHealth], list[str]]:
    """Return the snapshots in use, and a message for each damaged snapshot or history file."""
    downloads, problems = [], []
    newest = {one.name: one for one in reversed(stored_snapshots(folder))}
    for name, snapshot in newest.items():
        if used := snapshot_in_use(folder, name):
            downloads.append(DownloadHealth(name, used.source, used.as_of, used.fetched_at))
        # A crawl may have stored another snapshot meanwhile.
        if used != snapshot and not snapshot.is_whole(folder):
            instead = f"the older copy of {used.as_of} is" if used else "no copy is"
            problems.append(
                f"{snapshot.directory(folder)} is damaged, so {instead} in use. "
                f"Run `decklore crawl {snapshot.source}`."
            )
    problems += [
        f"{path} is damaged, so the history lacks what it held. Restore it from a backup, or "
        "delete it."
        for path in damaged_history(folder)
    ]
    return downloads, problems


def _log_lines(log: Log) -> list[LogLine]:
    withdrawn = log.withdrawn
    return [
        LogLine(
            entry.number,
            entry.at,
            entry.describe(),
            "undone" if entry.undone_at else "removed" if entry.number in withdrawn else "in force",
        )
        for entry in log.entries
    ]


def _sources(store: RawStore, log: Log, max_age_hours: float | None) -> list[SourceHealth]:
    settings, copies = load_settings(store.folder), store.copies().filter("is_sound")
    decks = dict(choose(copies, log).group_by("source").len().iter_rows())
    decks["mtgjson"] = decks.pop(PRECON_SOURCE, 0) + decks.get("mtgjson", 0)
    latest = dict(copies.group_by("source_key").agg(pl.max("stored_at")).iter_rows())
    sources = []
    for name in SOURCES:
        state = _state(store.folder, name)
        sources.append(
            SourceHealth(
                name,
                _condition(name, state, settings, max_age_hours, latest.get(name)),
                decks.pop(name, 0),
                state.last_success,
                state.last_error,
                state.last_error_at,
                state.cooldown_until if state.is_cooling_down else None,
                len(state.deferred),
                latest.get(name),
            )
        )
    sources += [
        SourceHealth(name, "imported", count, last_deck_at=latest.get(source_key(name)))
        for name, count in sorted(decks.items())
    ]
    unlisted = {one.source for one in log.removals if one.source and one.source_id is None}
    unlisted -= {source_key(one.source) for one in sources}
    sources += [SourceHealth(name, "removed", 0) for name in sorted(unlisted)]
    for one in sources:
        if log.removes(one.source):
            one.state = "removed"
    return sources


def _jumps_in_rejections(folder: DataFolder) -> list[str]:
    """Describe each source whose new decks were rejected far more often than its earlier ones."""
    with Database(folder) as database:
        sources, rejections = source_changes(database)
    # A duplicate is no fault, and one source may well repeat another.
    faults = [one for one in rejections if one.reason != "duplicate"]
    jumps = []
    for source in sources:
        own = [one for one in faults if one.source == source.source]
        before, after = sum(one.before for one in own), sum(one.after for one in own)
        if source.before and after - before >= FEWEST_NEW_REJECTIONS:
            earlier_share = before / (before + source.before)
            new_share = (after - before) / (after - before + max(0, source.after - source.before))
            if new_share >= earlier_share + REJECTIONS_JUMP:
                reason = max(own, key=lambda one: one.after - one.before).reason
                jumps.append(
                    f"{source.source}: its rejections jumped from {before:,} to {after:,} in the "
                    f"last build, most for the reason {reason}. See `decklore changes`."
                )
    return jumps


def _state(folder: DataFolder, name: str) -> CrawlState:
    try:
        return load_state(folder, name)
    except DeckloreError as error:
        return CrawlState(last_error=str(error), last_error_at=now())


def _condition(
    name: str,
    state: CrawlState,
    settings: Settings,
    max_age_hours: float | None,
    last_deck_at: datetime | None,
) -> Condition:
    ran = state.last_success or state.last_error_at
    # One that has run is watched until it is switched off: a monitor may well lack the key.
    if settings.source(name).enabled is False or (not ran and settings.why_off(name)):
        return "off"
    if state.is_cooling_down:
        return "cooling down"
    if state.last_error_at and state.last_error_at > (state.last_success or NEVER):
        return "failing"
    age_hours = -seconds_until(state.last_success or NEVER) / 3_600
    if max_age_hours is not None and age_hours > max_age_hours:
        return "stale"
    if state.last_success and last_deck_at and state.last_success - last_deck_at > QUIET_AFTER:
        return "quiet"
    return "ok" if ran else "not crawled"


def _problem(source: SourceHealth) -> str | None:
    if source.state == "stale":
        last = source.last_success
        return f"no success since {as_text(last)}." if last else "never crawled."
    if source.state == "quiet" and source.last_deck_at:
        return (
            f"gone quiet: its crawls succeed, but have brought no deck since "
            f"{as_text(source.last_deck_at)}. The site may have changed."
        )
    return source.last_error if source.state in ("failing", "cooling down") else None
