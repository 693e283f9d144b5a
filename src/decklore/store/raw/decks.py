"""Decks in the raw store. Every copy that comes in is added; `copies.py` says which one counts."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pyarrow as pa

from decklore.decks.record import PRECON_SOURCE, RawDeck, possible_days, source_key
from decklore.store.folder import DataFolder
from decklore.store.raw import batches as batch_files
from decklore.store.raw.batches import SCHEMA, Batch, read_batch
from decklore.store.raw.copies import (
    ARRIVAL,
    DECK_KEY,
    IS_CRAWLED,
    IS_IMPORTED,
    arrival_ranks,
    choose,
    is_erased,
    with_source_key,
    without_withdrawn,
    worth_keeping,
)
from decklore.store.raw.log import Log, read_log
from decklore.store.raw.manifest import read_manifest, update_manifest
from decklore.store.raw.repeats import with_repeats, write_repeats

BATCH_DECKS = 25_000
_SMALL_BATCHES_KEPT = 8
_PLACE = ["batch", "row"]
_NUMBER = "[0-9]" * 9


class Stored(NamedTuple):
    """What a crawl knows of a stored deck, from its last crawled copy or else an imported one."""

    digest: int
    updated: date | None
    revision: str | None
    is_imported: bool = False


@dataclass
class Added:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    outdated: int = 0
    """The number of decks that were skipped because the stored copy has a later date."""


class RawStore:
    """Reads and writes the batches of raw decks. Threads may share one instance.

    It remembers what it has read, so keep it only while holding the folder's lock.
    """

    def __init__(self, folder: DataFolder) -> None:
        folder.check_version()
        self.folder = folder
        self._directory = folder.raw / "decks"
        self._damaged = folder.raw / "damaged"
        self._opened: dict[tuple[Path, int], Batch] = {}
        self._stored: dict[str, dict[str, Stored]] | None = None
        self._lock = threading.RLock()

    def batches(self) -> list[Path]:
        return sorted(self._directory.glob(f"{_NUMBER}.parquet"))

    def missing_batches(self) -> list[Path]:
        """Return the batches that the manifest or an index names, but whose files are gone."""
        absent = {number for number in self._expected() if not self._path(number).exists()}
        # Readers take no lock, and a writer may just have merged one of them.
        return [self._path(number) for number in sorted(absent and absent & self._expected())]

    def _expected(self) -> set[int]:
        # Format 2 left the index behind when it set a batch aside.
        set_aside = _numbers(self._damaged.glob(f"{_NUMBER}.parquet.*"))
        indexed = _numbers(self._directory.glob(f"{_NUMBER}.index"))
        return (indexed - set_aside) | read_manifest(self.folder).batches

    def _path(self, number: int) -> Path:
        return self._directory / f"{number:09}.parquet"

    def _open_batches(self) -> list[Batch]:
        with self._lock:
            while True:
                paths = self.batches()
                try:
                    keys = [(path, path.stat().st_mtime_ns) for path in paths]
                    self._opened = {
                        key: self._opened.get(key) or batch_files.open_batch(key[0]) for key in keys
                    }
                    missing = map(batch_files.missing_batch, self.missing_batches())
                    return [*self._opened.values(), *missing]
                except FileNotFoundError:
                    # Readers take no lock, and a writer may just have merged that batch.
                    if self.batches() == paths:
                        raise

    def _rows(self) -> pl.DataFrame:
        nothing = Batch(Path(), batch_files.index_of(SCHEMA.empty_table()), True, True)
        indexes = [
            batch.copies.with_row_index("row").with_columns(
                batch=pl.lit(batch.path.name), is_sound=batch.is_sound
            )
            for batch in (nothing, *self._open_batches())
            if batch.copies is not None
        ]
        return with_source_key(pl.concat(indexes))

    def copies(self, log: Log | None = None) -> pl.DataFrame:
        """Return every stored copy of every deck, in use or not, with its `batch` and `row`.

        Repeats that decide nothing under `log`, which defaults to the stored one, are left out.
        """
        return with_repeats(self.folder, self._rows(), log or read_log(self.folder))

    def sources(self) -> set[str]:
        """Return the name of every source that has a stored deck, including removed sources."""
        return set(self._rows()["source_key"].unique())

    def current(self, *columns: str) -> pl.DataFrame:
        """Return the copy in use of each deck: its key, `batch`, `row` and any columns but `cards`.

        The column `arrival` numbers the decks in the order in which they first came.
        """
        log = read_log(self.folder)
        copies = self.copies(log).filter("is_sound")
        decks = choose(copies, log).sort(_PLACE)
        if "arrival" in columns:
            decks = decks.with_columns(arrival_ranks(decks, without_withdrawn(copies, log)))
        decks = self.with_columns(decks, *(name for name in columns if name not in decks))
        return decks.select("source", "source_id", *columns, *_PLACE)

    def with_columns(self, copies: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """Add columns from the batches to undamaged copies, given in the store's order."""
        if not columns:
            return copies
        copies = copies.sort(_PLACE)
        parts = [
            pl.DataFrame(read_batch(self._directory / name, columns).take(rows["row"].to_numpy()))
            for (name,), rows in copies.group_by("batch", maintain_order=True)
        ]
        return copies.hstack(
            pl.concat([pl.DataFrame(SCHEMA.empty_table().select(columns)), *parts])
        )

    def damage(self) -> dict[Path, int | None]:
        """Return the damaged and missing batches, each with the number of decks lost, if known."""
        damaged = [batch for batch in self._open_batches() if not batch.is_sound]
        if not damaged:
            return {}
        holders = choose(self.copies(), read_log(self.folder))["batch"]
        return {
            batch.path: int((holders == batch.path.name).sum()) if batch.has_index else None
            for batch in damaged
        }

    def stored(self, source: str) -> dict[str, Stored]:
        """Return one source's decks by `source_id`. `add` keeps that dictionary up to date."""
        with self._lock:
            if self._stored is None:
                known = without_withdrawn(self.copies().filter("is_sound"), read_log(self.folder))
                known = known.sort(~IS_IMPORTED, *ARRIVAL).unique(DECK_KEY, keep="last")
                self._stored = {}
                for name, source_id, *facts in known.select(
                    *DECK_KEY, "digest", "updated", "revision", IS_IMPORTED
                ).iter_rows():
                    self._stored.setdefault(name, {})[source_id] = Stored(*facts)
            return self._stored.setdefault(source_key(source), {})

    def add(self, decks: Iterable[RawDeck]) -> Added:
        """Store the crawled decks that are new or changed. They are on disk when this returns."""
        added = Added()
        with self.folder.writing():
            log = read_log(self.folder)
            for batch in in_batches(decks):
                with self._lock:
                    self._add_batch([deck for deck in batch if not log.bars(deck)], log, added)
        return added

    def _add_batch(self, decks: list[RawDeck], log: Log, added: Added) -> None:
        fresh: list[RawDeck] = []
        digests: list[int] = []
        latest: dict[tuple[str, str], Stored] = {}
        for deck in decks:
            key, digest = (deck.source, deck.source_id), batch_files.digest_of(deck)
            known = latest.get(key) or self.stored(deck.source).get(deck.source_id)
            is_same = known is not None and known.digest == digest
            is_outdated = known is not None and _is_outdated(deck, known.updated)
            added.new += known is None
            added.unchanged += is_same
            added.outdated += is_outdated
            is_news = not (is_same or is_outdated)
            added.changed += known is not None and is_news
            # An import can be taken back, so the crawl keeps a copy of its own.
            if is_news or (known and known.is_imported):
                fresh.append(deck)
                digests.append(digest)
                latest[key] = Stored(digest, deck.updated, deck.revision)
        if fresh:
            serial = batch_files.first_serial(self._next_batch())
            table = batch_files.deck_table(fresh, digests)
            self.write(batch_files.arriving(table, "crawl", log.last_number, serial))
        for (source, source_id), stored in latest.items():
            self.stored(source)[source_id] = stored

    def write(self, table: pa.Table) -> None:
        batch_files.write_batch(self._next_batch(), table)
        self._update_manifest()

    def write_repeats(self, number: int, repeats: pl.DataFrame) -> None:
        write_repeats(self.folder, number, repeats)

    def _next_batch(self) -> Path:
        taken = _numbers(self._directory.glob(f"{_NUMBER}.*"))
        return self._path(1 + max([read_manifest(self.folder).last_number, *taken]))

    def _update_manifest(self, leaving: Iterable[Path] = ()) -> None:
        update_manifest(self.folder, present=_numbers(self.batches()), leaving=_numbers(leaving))

    def set_aside(self, batch: Path) -> Path:
        """Move what is left of a damaged or missing batch to a folder that nothing reads.

        That folder is returned.
        """
        self._update_manifest(leaving=[batch])
        for path in filter(Path.exists, (batch, batch_files.index_path(batch))):
            self._damaged.mkdir(exist_ok=True)
            path.rename(self._damaged / f"{path.name}.{path.stat().st_mtime_ns}")
        return self._damaged

    def give_up_missing_batches(self) -> None:
        """Forget the missing batches, so that a build can go on. A restored batch is used again."""
        for path in self.missing_batches():
            self.set_aside(path)

    def compact(self) -> None:
        """Merge small batches once there are many, and rewrite those that hold erased decks.

        A batch carries its own dictionary of card names, which in a small one outweighs the decks.
        The merged batch is written before the others go, so a kill leaves only spare copies.
        """
        with self.folder.writing(), self._lock:
            for path, lost in self.damage().items():
                if lost == 0:
                    self.set_aside(path)
            sound = [batch for batch in self._open_batches() if batch.is_sound]
            merged = self._to_merge([batch.path.name for batch in sound])
            self._merge(merged)
            for batch in sound:
                if not batch.has_index and batch.path.name not in merged:
                    assert batch.copies is not None
                    batch_files.write_index(batch.path, batch.copies)
            self._update_manifest()

    def _to_merge(self, names: list[str]) -> dict[str, list[int]]:
        """Return the batches to rewrite, each with the rows to keep."""
        log, rows = read_log(self.folder), self._rows().filter("is_sound")
        erased = rows.filter(is_erased(log))
        # What was imported stays, so the choice among all copies is seldom needed.
        if erased.is_empty() and not _too_many_small(names, rows.filter(~IS_CRAWLED)["batch"]):
            return {}
        wanted = worth_keeping(with_repeats(self.folder, rows, log), log).select(_PLACE)
        kept = rows.join(wanted, on=_PLACE, how="semi").sort(_PLACE)
        kept = kept.unique(["origin", "entry", "serial", "digest"], keep="last")
        tainted = erased.join(kept, on=_PLACE, how="anti")["batch"]
        merged = sorted({*tainted.unique(), *_too_many_small(names, kept["batch"])})
        kept = (
            kept.filter(pl.col("batch").is_in(merged)).group_by("batch").agg(pl.col("row").sort())
        )
        return {name: [] for name in merged} | dict(kept.iter_rows())

    def _merge(self, kept_rows: dict[str, list[int]]) -> None:
        pending = SCHEMA.empty_table()
        for name, rows in kept_rows.items():
            if rows:
                kept = read_batch(self._directory / name).take(rows).cast(SCHEMA)
                pending = pa.concat_tables([pending, kept])
            if pending.num_rows >= BATCH_DECKS // 2:
                self.write(pending)
                pending = SCHEMA.empty_table()
        if pending.num_rows:
            self.write(pending)
        self._update_manifest(leaving=map(Path, kept_rows))
        for name in kept_rows:
            batch_files.index_path(self._directory / name).unlink(missing_ok=True)
            (self._directory / name).unlink()


def _numbers(paths: Iterable[Path]) -> set[int]:
    return {int(path.name.partition(".")[0]) for path in paths}


def in_batches(decks: Iterable[RawDeck]) -> Iterator[list[RawDeck]]:
    remaining = iter(decks)
    while batch := list(islice(remaining, BATCH_DECKS)):
        yield batch


def _too_many_small(names: list[str], holders: pl.Series) -> list[str]:
    """Return the small batches if there are enough to merge. `holders` has each copy's batch."""
    sizes = dict(holders.value_counts().rows())
    small = [name for name in names if sizes.get(name, 0) < BATCH_DECKS // 2]
    return small if len(small) > _SMALL_BATCHES_KEPT else []


def _is_outdated(deck: RawDeck, than: date | None) -> bool:
    """Return whether a deck is older than the stored copy, unless that date is impossible."""
    # A precon's date is its release, which says nothing about which copy is newer.
    updated = None if deck.source == PRECON_SOURCE else deck.updated
    return bool(updated and than and updated < than <= possible_days(date.today())[1])
