"""How a data folder is doing, read without taking its lock."""

from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from decklore.crawl.state import NEVER, State, as_text, load_state, now, seconds_until
from decklore.decks.record import PRECON_SOURCE
from decklore.errors import DeckloreError
from decklore.settings import Settings, load_settings
from decklore.sources import SOURCES
from decklore.store.cards import snapshots
from decklore.store.database import build_summary
from decklore.store.folder import DataFolder
from decklore.store.raw import RawStore

Condition = Literal["ok", "failing", "cooling down", "stale", "not crawled", "off", "imported"]


class SourceHealth(Struct):
    source: str
    state: Condition
    decks: int
    last_success: datetime | None = None
    last_error: str | None = None
    last_error_at: datetime | None = None
    cooldown_until: datetime | None = None
    decks_to_retry: int = 0


class BuildHealth(Struct):
    built_at: datetime
    decks: dict[str, int]
    rejected: int


class Health(Struct):
    ok: bool
    problems: list[str]
    sources: list[SourceHealth]
    cards_stored_at: datetime | None
    build: BuildHealth | None


def check_health(folder: DataFolder, max_age_hours: float | None = None) -> Health:
    """With `max_age_hours`, a source that is on must have succeeded within that time."""
    settings, decks = load_settings(folder), _deck_counts(folder)
    decks["mtgjson"] = decks.pop(PRECON_SOURCE, 0) + decks.get("mtgjson", 0)
    sources = [
        _source_health(name, _state(folder, name), decks.pop(name, 0), settings, max_age_hours)
        for name in SOURCES
    ]
    sources += [SourceHealth(name, "imported", count) for name, count in sorted(decks.items())]
    problems = [f"{one.source}: {problem}" for one in sources if (problem := _problem(one))]
    cards = snapshots(folder, "AtomicCards")
    stored_at = datetime.fromtimestamp(cards[0].stat().st_mtime, UTC) if cards else None
    if not cards and not any(one.decks for one in sources) and not problems:
        problems.append(f"{folder.root} holds nothing yet. Run `decklore refresh`.")
    build = None
    try:
        if summary := build_summary(folder):
            build = BuildHealth(summary.built_at, summary.decks, sum(summary.rejections.values()))
    except DeckloreError as error:
        problems.append(str(error))
    return Health(not problems, problems, sources, stored_at, build)


def _state(folder: DataFolder, name: str) -> State:
    try:
        return load_state(folder, name)
    except DeckloreError as error:
        return State(last_error=str(error), last_error_at=now())


def _deck_counts(folder: DataFolder) -> dict[str, int]:
    store = RawStore(folder)
    while True:
        batches = store.batches()
        try:
            return dict(store.current().group_by("source").len().iter_rows())
        except DeckloreError:
            # A crawl may just have merged the batch that was being read.
            if store.batches() == batches:
                raise


def _source_health(
    name: str, state: State, decks: int, settings: Settings, max_age_hours: float | None
) -> SourceHealth:
    return SourceHealth(
        name,
        _condition(name, state, settings, max_age_hours),
        decks,
        state.last_success,
        state.last_error,
        state.last_error_at,
        state.cooldown_until if state.is_cooling_down else None,
        len(state.deferred),
    )


def _condition(
    name: str, state: State, settings: Settings, max_age_hours: float | None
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
    return "ok" if ran else "not crawled"


def _problem(source: SourceHealth) -> str | None:
    if source.state == "stale":
        last = source.last_success
        return f"no success since {as_text(last)}." if last else "never crawled."
    return source.last_error if source.state in ("failing", "cooling down") else None
