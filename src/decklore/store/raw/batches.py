"""Batches of decks: numbered parquet files, each written whole and never changed.

Beside each lies its index, which says which copies of decks it holds. The index is what a build
chooses from, and what tells which decks are missing when a batch is damaged or lost.
"""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from decklore.decks.record import RawDeck, source_key
from decklore.errors import DeckloreError
from decklore.files import crc32_of, replacing
from decklore.store.raw.copies import CORE_DIGEST_BITS, is_whole

Origin = Literal["crawl", "import", "format 1"]

_MATCH_TYPE = pa.struct(
    {
        "round_number": pa.int32(),
        "round": pa.string(),
        "opponent": pa.string(),
        "result": pa.string(),
        "games_won": pa.int32(),
        "games_lost": pa.int32(),
    }
)
DECK_SCHEMA = pa.schema(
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
        "event_id": pa.string(),
        "event_size": pa.int32(),
        "standing": pa.int32(),
        "last_standing": pa.int32(),
        "wins": pa.int32(),
        "losses": pa.int32(),
        "draws": pa.int32(),
        "swiss_rank": pa.int32(),
        "rounds": pa.list_(_MATCH_TYPE),
        "digest": pa.uint64(),
    }
)
# How a copy came: `entry` is the log's last number at the time, `serial` its place within that.
_ARRIVAL_SCHEMA = pa.schema(
    {
        "origin": pa.string(),
        "entry": pa.int32(),
        "serial": pa.int64(),
        "stored_at": pa.timestamp("s", "UTC"),
    }
)
SCHEMA = pa.unify_schemas([DECK_SCHEMA, _ARRIVAL_SCHEMA])

_TYPES_AS_READ = dict(zip(SCHEMA.names, SCHEMA.types, strict=True)) | {
    "cards": pa.list_(pa.dictionary(pa.int32(), pa.string())),
    "stored_at": pa.timestamp("ms", "UTC"),
}
_INDEXED = ["source", "source_id", "updated", "revision", "digest", *_ARRIVAL_SCHEMA.names]
_LATER_COLUMNS = ("event_id", "last_standing", "swiss_rank", "rounds")
"""The deck's columns that batches of earlier store formats may lack."""
_PLAIN_FIELDS = [name for name in RawDeck.__struct_fields__ if name != "cards"]
_plain_fields = attrgetter(*_PLAIN_FIELDS)
_SERIALS_A_BATCH = 1 << 20
# A damaged footer can surface as any of these.
_DAMAGE = (OSError, KeyError, ValueError, pa.ArrowException)
_pack = msgspec.msgpack.Encoder(order="sorted").encode


class DamagedBatchError(DeckloreError):
    def __init__(self, path: Path, lost: int | None = None) -> None:
        decks = "its decks" if lost is None else f"its decks ({lost:,} are missing)"
        state, first = "missing, so the store is damaged", ""
        if path.exists():
            state, first = "damaged", "move it out of that folder and "
        super().__init__(
            f"{path} is {state}. Import {decks} again, or restore it from a backup. To go on "
            f"without them, {first}run `decklore build --force`."
        )


@dataclass(frozen=True)
class Batch:
    path: Path
    copies: pl.DataFrame | None
    """The batch's index, with a row for each copy. It is None if neither file can be read."""
    is_sound: bool
    has_index: bool


def index_path(batch: Path) -> Path:
    return batch.with_suffix(".index")


def first_serial(batch: Path) -> int:
    return int(batch.stem) * _SERIALS_A_BATCH


def digest_of(deck: RawDeck) -> int:
    """Hash a deck. Its Swiss rank and matches change none of the bits of `CORE_DIGEST`."""
    source = source_key(deck.source)
    digest = _hash(msgspec.structs.replace(deck, source=source, swiss_rank=None, rounds=None))
    if deck.swiss_rank or deck.rounds:
        digest ^= _hash([deck.swiss_rank, deck.rounds]) >> CORE_DIGEST_BITS << CORE_DIGEST_BITS
    return digest


def _hash(value: object) -> int:
    return int.from_bytes(hashlib.blake2b(_pack(value), digest_size=8).digest())


def deck_table(decks: Iterable[RawDeck], digests: Sequence[int] | None = None) -> pa.Table:
    """Return the decks in the columns of `DECK_SCHEMA`, with the card names dictionary-encoded."""
    names: list[str] = []
    quantities: list[int | None] = []
    ends, rows = [0], []
    for row, deck in enumerate(decks):
        names += deck.cards
        quantities += deck.cards.values()
        ends.append(len(names))
        rows.append((*_plain_fields(deck), digest_of(deck) if digests is None else digests[row]))
    columns = {
        name: pa.array([row[position] for row in rows], DECK_SCHEMA.field(name).type)
        for position, name in enumerate([*_PLAIN_FIELDS, "digest"])
    }
    offsets, encoded = pa.array(ends, pa.int32()), pa.array(names, pa.string()).dictionary_encode()
    columns["cards"] = pa.ListArray.from_arrays(offsets, encoded)
    columns["quantities"] = pa.ListArray.from_arrays(offsets, pa.array(quantities, pa.int16()))
    return pa.table(columns).select(DECK_SCHEMA.names)


def arriving(decks: pa.Table, origin: Origin, entry: int, serial: int) -> pa.Table:
    """Add the columns that record how and when the decks came, numbering them from `serial`."""
    for name, column in _arrival(len(decks), origin, entry, serial, datetime.now(UTC)).items():
        decks = decks.append_column(name, column)
    return decks


def no_decks() -> bytes:
    """Return the bytes of a batch file that holds no decks."""
    content = pa.BufferOutputStream()
    pq.write_table(SCHEMA.empty_table(), content)
    return bytes(content.getvalue())


def _arrival(
    count: int, origin: Origin, entry: int, serial: int, at: datetime
) -> dict[str, pa.Array]:
    return {
        "origin": pa.repeat(origin, count),
        "entry": pa.repeat(pa.scalar(entry, pa.int32()), count),
        "serial": pa.array(serial + np.arange(count, dtype=np.int64)),
        "stored_at": pa.repeat(pa.scalar(at, SCHEMA.field("stored_at").type), count),
    }


def index_of(table: pa.Table) -> pl.DataFrame:
    decks = pl.DataFrame(table.select([*_INDEXED, "commanders", "quantities"]))
    return decks.select(*_INDEXED, is_whole=is_whole()).cast(
        {"stored_at": pl.Datetime("us", "UTC")}
    )


def read_batch(path: Path, columns: Sequence[str] = SCHEMA.names) -> pa.Table:
    """Read a batch. Card names are dictionary-encoded, so that each is resolved only once."""
    try:
        with pq.ParquetFile(
            path, read_dictionary=["cards.list.element"], page_checksum_verification=True
        ) as batch:
            # No checksum covers the footer, where one bit can give a column another type.
            if any(field.type != _TYPES_AS_READ[field.name] for field in batch.schema_arrow):
                raise DamagedBatchError(path)
            table = batch.read(columns)
            added = _lacking_columns(path, batch)
        return pa.table({name: added[name] if name in added else table[name] for name in columns})
    except FileNotFoundError:
        raise
    except _DAMAGE as error:
        raise DamagedBatchError(path) from error


def parse_decks(content: bytes) -> pa.Table:
    """Parse the bytes of an undamaged batch file. A worker cannot open the file itself."""
    batch = pq.ParquetFile(pa.py_buffer(content), read_dictionary=["cards.list.element"])
    table = batch.read(DECK_SCHEMA.names, use_threads=False)
    for field in DECK_SCHEMA:
        if field.name not in table.column_names:
            table = table.append_column(field, pa.nulls(table.num_rows, field.type))
    return table


def _lacking_columns(path: Path, batch: pq.ParquetFile) -> dict[str, pa.Array]:
    """Make the columns that a batch of an earlier store format lacks."""
    present, count = batch.schema_arrow.names, batch.metadata.num_rows
    columns = {
        name: pa.nulls(count, SCHEMA.field(name).type)
        for name in _LATER_COLUMNS
        if name not in present
    }
    if "origin" not in present:
        written = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        columns |= _arrival(count, "format 1", 0, first_serial(path), written)
    return columns


def open_batch(path: Path) -> Batch:
    """Check a batch and load its index. Its decks are read only if the checksums disagree."""
    copies, checksum = _read_index(path)
    if checksum == _checksum(path):
        return Batch(path, copies, is_sound=True, has_index=True)
    try:
        return Batch(path, index_of(read_batch(path)), is_sound=True, has_index=False)
    except DamagedBatchError:
        return Batch(path, copies, is_sound=False, has_index=copies is not None)


def missing_batch(path: Path) -> Batch:
    """Describe a batch whose file is gone, from its index if that is still there."""
    copies, _ = _read_index(path)
    return Batch(path, copies, is_sound=False, has_index=copies is not None)


def _read_index(batch: Path) -> tuple[pl.DataFrame | None, bytes | None]:
    """Return the batch's copies and its checksum, or None for both if its index is unreadable."""
    with suppress(*_DAMAGE):
        index = pq.ParquetFile(index_path(batch), page_checksum_verification=True).read()
        copies = pl.DataFrame(index.select([*_INDEXED, "is_whole"]))
        return copies, (index.schema.metadata or {}).get(b"crc32")
    return None, None


def write_batch(path: Path, table: pa.Table) -> None:
    with replacing(path) as unfinished:
        pq.write_table(
            table,
            unfinished,
            compression="zstd",
            dictionary_pagesize_limit=16 << 20,
            write_statistics=False,
            store_schema=False,
            write_page_checksum=True,
        )
    # The index comes second, since an index without its batch means that the batch was lost.
    write_index(path, index_of(table))


def write_index(batch: Path, copies: pl.DataFrame) -> None:
    index = copies.to_arrow().replace_schema_metadata({b"crc32": _checksum(batch)})
    with replacing(index_path(batch)) as unfinished:
        pq.write_table(
            index, unfinished, compression="zstd", use_dictionary=False, write_page_checksum=True
        )


def _checksum(path: Path) -> bytes:
    return b"%08x" % crc32_of(path)
