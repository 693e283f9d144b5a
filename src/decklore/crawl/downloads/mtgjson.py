"""Fetches MTGJSON's card list, then its prices, foreign names and precons.

Each of these may fail without stopping the others.

Its robots.txt bars the JSON files and allows the parquet ones.
"""

from datetime import date

import polars as pl

from decklore.crawl.downloads.fetching import update
from decklore.crawl.harvest import Harvest
from decklore.crawl.problems import PageError
from decklore.decks.record import PRECON_SOURCE, RawDeck
from decklore.store.downloads.download import Download, read_download
from decklore.store.downloads.mtgjson import CARDS, FOREIGN_NAMES, PRECONS, PRICES
from decklore.store.downloads.snapshots import stored_snapshots
from decklore.words import counted, listed


def fetch(harvest: Harvest) -> None:
    try:
        _update(harvest, CARDS)
    except PageError as error:
        if not stored_snapshots(harvest.folder, CARDS.name):
            raise
        # Prices carry their own date. The other files are dated by the card list, so they wait.
        harvest.fail(error)
        _update_alone(harvest, PRICES)
        return
    built = stored_snapshots(harvest.folder, CARDS.name)[0].as_of
    foreign_names = [FOREIGN_NAMES] if harvest.settings.foreign_names else []
    for download in (PRICES, *foreign_names, PRECONS):
        _update_alone(harvest, download, built)
    _take_precons(harvest)


def _update_alone(harvest: Harvest, download: Download, as_of: date | None = None) -> None:
    try:
        _update(harvest, download, as_of)
    except PageError as error:
        harvest.fail(error)


def _update(harvest: Harvest, download: Download, as_of: date | None = None) -> None:
    update(harvest, download, "/parquet/{}".format, has_checksums=True, as_of=as_of)


def _take_precons(harvest: Harvest) -> None:
    cards, precons = (read_download(harvest.folder, each) for each in (CARDS, PRECONS))
    if not (cards and precons):
        return
    decks = precon_decks(precons.tables["lines"], cards.tables["printings"])
    if waiting := precons.tables["lines"]["id"].n_unique() - len(decks):
        harvest.notes.append(f"Left out {counted(waiting, 'precon')} with cards not yet listed.")
    harvest.take_listed(decks)
    stored = harvest.store.stored(PRECON_SOURCE)
    crawled = {source_id for source_id, copy in stored.items() if not copy.is_imported}
    if dropped := crawled - set(precons.tables["lines"]["id"]):
        _note_dropped(harvest, dropped)


def _note_dropped(harvest: Harvest, ids: set[str]) -> None:
    """Tell the user which stored precons MTGJSON has renamed or dropped.

    They are not removed, since decks leave the store only when the user asks.
    """
    counting = harvest.store.current().filter(source=PRECON_SOURCE)["source_id"]
    if names := sorted(ids.intersection(counting)):
        harvest.notes.append(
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
