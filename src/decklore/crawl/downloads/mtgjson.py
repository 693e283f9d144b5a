"""Fetches MTGJSON's card list, then its prices, foreign names and precons.

Each of these may fail without stopping the others.

Its robots.txt bars the JSON files and allows the parquet ones.
"""

from datetime import date

import polars as pl

from decklore.crawl.downloads.fetching import update
from decklore.crawl.errors import PageError
from decklore.crawl.session import CrawlSession
from decklore.decks.record import PRECON_SOURCE, RawDeck
from decklore.store.downloads.download import Download, read_download
from decklore.store.downloads.mtgjson import CARDS, FOREIGN_NAMES, PRECONS, PRICES
from decklore.store.downloads.snapshots import stored_snapshots
from decklore.words import counted, listed


def fetch(session: CrawlSession) -> None:
    try:
        _update(session, CARDS)
    except PageError as error:
        if not stored_snapshots(session.folder, CARDS.name):
            raise
        # Prices carry their own date. The other files are dated by the card list, so they wait.
        session.fail(error)
        _update_or_record_failure(session, PRICES)
        return
    built = stored_snapshots(session.folder, CARDS.name)[0].as_of
    foreign_names = [FOREIGN_NAMES] if session.settings.foreign_names else []
    for download in (PRICES, *foreign_names, PRECONS):
        _update_or_record_failure(session, download, built)
    _take_precons(session)


def _update_or_record_failure(
    session: CrawlSession, download: Download, as_of: date | None = None
) -> None:
    try:
        _update(session, download, as_of)
    except PageError as error:
        session.fail(error)


def _update(session: CrawlSession, download: Download, as_of: date | None = None) -> None:
    update(session, download, "/parquet/{}".format, has_checksums=True, as_of=as_of)


def _take_precons(session: CrawlSession) -> None:
    cards, precons = (read_download(session.folder, each) for each in (CARDS, PRECONS))
    if not (cards and precons):
        return
    decks = precon_decks(precons.tables["lines"], cards.tables["printings"])
    if waiting := precons.tables["lines"]["id"].n_unique() - len(decks):
        session.notes.append(f"Left out {counted(waiting, 'precon')} with cards not yet listed.")
    session.add_listed_decks(decks)
    stored = session.store.stored(PRECON_SOURCE)
    crawled = {source_id for source_id, copy in stored.items() if not copy.is_imported}
    if dropped := crawled - set(precons.tables["lines"]["id"]):
        _note_dropped(session, dropped)


def _note_dropped(session: CrawlSession, ids: set[str]) -> None:
    """Tell the user which stored precons MTGJSON has renamed or dropped.

    They are not removed, since decks leave the store only when the user asks.
    """
    counting = session.store.current().filter(source=PRECON_SOURCE)["source_id"]
    if names := sorted(ids.intersection(counting)):
        session.notes.append(
            f"MTGJSON no longer lists {listed(names)}. To take one out, run "
            f"`decklore remove --source {PRECON_SOURCE} --id ID`."
        )


def precon_decks(lines: pl.DataFrame, printings: pl.DataFrame) -> list[RawDeck]:
    """Convert MTGJSON's precon rows into decks, newest first.

    A deck with a printing that the card list lacks is left out until a newer list has it.
    """
    named = lines.join(printings, on="uuid", how="left").filter(
        pl.col("name").is_not_null().all().over("id")
    )
    copies = (
        named.group_by("id", "released", "zone", "name")
        .agg(pl.col("count").sum())
        .sort("released", "id", "name", descending=[True, False, False], nulls_last=True)
    )
    return [
        RawDeck(
            source=PRECON_SOURCE,
            source_id=deck["id"][0],
            format="commander",
            commanders=deck.filter(zone="commander")["name"].to_list(),
            cards=dict(deck.filter(zone="mainBoard").select("name", "count").rows()),
            updated=deck["released"][0],
        )
        for deck in copies.partition_by("id", "released")
    ]
