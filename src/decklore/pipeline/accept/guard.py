"""The guard against a build that would lose much of the corpus by accident."""

from datetime import datetime

import polars as pl
from msgspec.structs import replace

from decklore.errors import DeckloreError
from decklore.pipeline.accept.accepted import Accepted
from decklore.store.catalog import card_list_in_use
from decklore.store.folder import DataFolder
from decklore.store.published.database import last_build
from decklore.store.raw.copies import DECK_KEY, choose, matches_any, with_source_key
from decklore.store.raw.decks import RawStore
from decklore.store.raw.log import Import, Log, read_log
from decklore.words import counted

LARGE_SHARE = 0.2
"""A build stops if it would lose more than this share of the published decks."""
FEW_DECKS = 2
"""A build may lose this many decks whatever their share, as long as some deck is left."""

_MISSING = "missing"


def guard_corpus(folder: DataFolder, accepted: Accepted) -> None:
    """Refuse to go on if many published decks would go, and the user has not asked for that."""
    # The demo starts over each time it runs.
    if folder.is_demo:
        return
    # The first build after an upgrade, with its new rules, needs the guard most.
    with last_build(folder, any_release=True) as database:
        if database is None:
            return
        published, built_at = (
            database.frame("select source, source_id from decks"),
            database.built_at,
        )
    lost = _lost(with_source_key(published), accepted)
    if _is_large(lost, published, accepted):
        lost = _without_explained(lost, folder, built_at)
    if _is_large(lost, published, accepted):
        raise DeckloreError(
            f"this build would lose {lost.height:,} of the {counted(published.height, 'deck')} "
            f"that are published, and no removal explains it, so the last build stays.\n"
            f"{_causes(lost, folder)}\n"
            "If an import did this, take it back with `decklore undo`. To publish all the same, "
            "run `decklore build --force`."
        )


def _is_large(lost: pl.DataFrame, published: pl.DataFrame, accepted: Accepted) -> bool:
    is_few = lost.height <= FEW_DECKS and accepted.decks.height > 0
    return lost.height > LARGE_SHARE * published.height and not is_few


def _lost(published: pl.DataFrame, accepted: Accepted) -> pl.DataFrame:
    """Return the published decks that are no longer accepted, each with the reason.

    A deck that is now a duplicate is not lost, since its cards are still published.
    """
    kept = with_source_key(accepted.decks.select("source", "source_id"))
    rejections = with_source_key(accepted.rejections).drop("source")
    return (
        published.join(kept, on=DECK_KEY, how="anti")
        .join(rejections, on=DECK_KEY, how="left")
        .with_columns(pl.col("reason").fill_null(_MISSING))
        .filter(pl.col("reason") != "duplicate")
    )


def _without_explained(lost: pl.DataFrame, folder: DataFolder, built_at: datetime) -> pl.DataFrame:
    """Leave out the decks that a removal, an undo or a correction has touched since the build."""
    log, copies = read_log(folder), RawStore(folder).copies()
    now, unasked = choose(copies, log), choose(copies, _without_requests(log, built_at))
    touched = unasked.join(now, on=[*DECK_KEY, "digest"], how="anti")
    lost = lost.join(touched, on=DECK_KEY, how="anti")
    erasures = [one for one in log.erasures if one.at > built_at]
    if any(one.source is None for one in erasures):
        # Nothing is left to tell which decks an erased import had.
        lost = lost.filter(pl.col("reason") != _MISSING)
    return lost.filter(~matches_any([one for one in erasures if one.source]))


def _without_requests(log: Log, since: datetime) -> Log:
    """Return the log as it would be if the user had done nothing but plain imports since then."""
    entries = []
    for entry in log.entries:
        if entry.at <= since:
            entries.append(replace(entry, undone_at=since if entry.was_undone(since) else None))
        elif isinstance(entry, Import):
            entries.append(replace(entry, undone_at=entry.at) if entry.replace else entry)
    return Log(entries)


def _causes(lost: pl.DataFrame, folder: DataFolder) -> str:
    lines = []
    for (reason,), decks in sorted(lost.group_by("reason"), key=lambda group: -group[1].height):
        first = decks.sort(DECK_KEY).row(0, named=True)
        example = f"{first['source']} {first['source_id']}"
        if reason == _MISSING:
            lines.append(
                f"{decks.height:,} no longer in the raw store, such as {example}. "
                f"Restore {folder.raw} from a backup, or import them again."
            )
        else:
            lines.append(
                f"{decks.height:,} rejected as {reason}, such as {example}: {first['detail']}"
            )
    if as_of := card_list_in_use(folder).as_of:
        lines.append(f"The card list in use is of {as_of}.")
    return "\n".join(f"  {line}" for line in lines)
