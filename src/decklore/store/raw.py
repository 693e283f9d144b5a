"""Decks in the raw store: numbered parquet batches, each written whole and never changed."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from decklore.decks.record import RawDeck
from decklore.errors import DeckloreError
from decklore.files import replacing
from decklore.store.folder import DataFolder

BATCH_DECKS = 25_000
_SMALL_BATCHES_KEPT = 8

_SCHEMA = pa.schema(
    {
        "source": pa.string(),
        "source_id": pa.string(),
        "format": pa.string(),
        "commanders": pa.list_(pa.string()),
        "companion": pa.string(),
        "cards": pa.list_(pa.string()),
        "quantities": pa.list_(pa.int16()),
        "updated": pa.date32(),
        "revision": pa.string(),
        "url": pa.string(),
        "event": pa.string(),
        "event_size": pa.int32(),
        "standing": pa.int32(),
        "wins": pa.int32(),
        "losses": pa.int32(),
        "draws": pa.int32(),
        "digest": pa.uint64(),
    }
)


class Stored(NamedTuple):
    """What is known of a stored deck without reading its cards."""

    digest: int
    updated: date | None
    revision: str | None


@dataclass
class Added:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    outdated: int = 0
    """Passed over because the stored copy has a later date."""


class RawStore:
    """Of several copies of a `(source, source_id)`, the one in the last batch counts.

    Threads may share one. It remembers what it has read, so keep it only while holding the lock.
    """

    def __init__(self, folder: DataFolder) -> None:
        folder.check_version()
        self._folder = folder
        self._stored: dict[str, dict[str, Stored]] | None = None
        self._lock = threading.RLock()

    def batches(self) -> list[Path]:
        return sorted((self._folder.raw / "decks").glob("[0-9]*.parquet"))

    def current(self, *columns: str) -> pl.DataFrame:
        """One row per deck: its key, these columns (but not `cards`), its `batch` and `row`."""
        names = ["source", "source_id", *columns]
        parts = [
            pl.DataFrame(read_batch(path, names))
            .with_row_index("row")
            .with_columns(batch=pl.lit(path.name))
            for path in self.batches()
        ]
        empty = pl.DataFrame(_SCHEMA.empty_table().select(names)).with_row_index("row")
        copies = pl.concat([empty.with_columns(batch=pl.lit("")), *parts])
        return copies.unique(["source", "source_id"], keep="last", maintain_order=True)

    def current_batches(self) -> Iterator[pa.Table]:
        """Every deck once, a batch at a time."""
        for name, rows in self._current_rows().items():
            batch = read_batch(self._folder.raw / "decks" / name)
            yield batch if len(rows) == batch.num_rows else batch.take(rows)

    def _current_rows(self) -> dict[str, list[int]]:
        return dict(self.current().group_by("batch").agg("row").sort("batch").iter_rows())

    def stored(self, source: str) -> dict[str, Stored]:
        """The decks of one source, by `source_id`. Not a copy: `add` keeps it up to date."""
        with self._lock:
            if self._stored is None:
                decks = self.current(*Stored._fields).select("source", "source_id", *Stored._fields)
                self._stored = {}
                for name, source_id, *known in decks.iter_rows():
                    self._stored.setdefault(name, {})[source_id] = Stored(*known)
            return self._stored.setdefault(source, {})

    def add(self, decks: Iterable[RawDeck]) -> Added:
        """Store the decks that are new or changed. They are on disk when this returns."""
        added, remaining = Added(), iter(decks)
        with self._folder.writing():
            while batch := list(islice(remaining, BATCH_DECKS)):
                with self._lock:
                    self._add_batch(batch, added)
        return added

    def _add_batch(self, decks: list[RawDeck], added: Added) -> None:
        latest: dict[tuple[str, str], RawDeck] = {}
        for deck in decks:
            key = deck.source, deck.source_id
            if key not in latest or not _is_outdated(deck.updated, latest[key].updated):
                latest[key] = deck
        fresh: list[tuple[RawDeck, int]] = []
        for deck in latest.values():
            digest, known = _digest(deck), self.stored(deck.source).get(deck.source_id)
            if known and known.digest == digest:
                added.unchanged += 1
            elif known and _is_outdated(deck.updated, known.updated):
                added.outdated += 1
            else:
                added.changed += known is not None
                added.new += known is None
                fresh.append((deck, digest))
        if fresh:
            self._write(_as_table(fresh))
        for deck, digest in fresh:
            self.stored(deck.source)[deck.source_id] = Stored(digest, deck.updated, deck.revision)

    def compact(self) -> None:
        """Merge batches that hold few current decks, once there are many of them.

        A batch carries its own dictionary of card names, which in a small one outweighs the decks.
        The merged batch is written before the others go, so a kill leaves only spare copies.
        """
        with self._folder.writing(), self._lock:
            rows = self._current_rows()
            small = [p for p in self.batches() if len(rows.get(p.name, ())) < BATCH_DECKS // 2]
            if len(small) <= _SMALL_BATCHES_KEPT:
                return
            pending = _SCHEMA.empty_table()
            for path in small:
                if path.name in rows:
                    kept = read_batch(path).take(rows[path.name]).cast(_SCHEMA)
                    pending = pa.concat_tables([pending, kept])
                if pending.num_rows and (pending.num_rows >= BATCH_DECKS // 2 or path == small[-1]):
                    self._write(pending)
                    pending = _SCHEMA.empty_table()
            for path in small:
                path.unlink()

    def _write(self, table: pa.Table) -> None:
        number = max((int(path.stem) for path in self.batches()), default=0) + 1
        with replacing(self._folder.raw / "decks" / f"{number:09}.parquet") as unfinished:
            pq.write_table(
                table,
                unfinished,
                compression="zstd",
                dictionary_pagesize_limit=16 << 20,
                write_page_checksum=True,
            )


def read_batch(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    """Card names come as a dictionary and indices, so that each name is resolved only once."""
    with _reading(path):
        batch = pq.ParquetFile(
            path, read_dictionary=["cards.list.element"], page_checksum_verification=True
        )
        with batch:
            return batch.read(columns).select(columns or _SCHEMA.names)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, KeyError, pa.ArrowException) as error:
        raise DeckloreError(
            f"{path} is damaged ({error}). Restore it from a backup; or move it out of that folder "
            "to go on without its decks, and import or crawl them again. Nothing was changed."
        ) from error


def _is_outdated(updated: date | None, than: date | None) -> bool:
    """A date in the future is a mistake, and must not keep its correction out."""
    return bool(updated and than and updated < than <= date.today())


def _digest(deck: RawDeck) -> int:
    content = msgspec.msgpack.encode(deck, order="sorted")
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest())


def _as_table(fresh: list[tuple[RawDeck, int]]) -> pa.Table:
    decks = [deck for deck, _ in fresh]
    columns = {name: [getattr(deck, name) for deck in decks] for name in RawDeck.__struct_fields__}
    columns["cards"] = [list(deck.cards) for deck in decks]
    columns["quantities"] = [list(deck.cards.values()) for deck in decks]
    columns["digest"] = [digest for _, digest in fresh]
    return pa.table(columns, schema=_SCHEMA)
