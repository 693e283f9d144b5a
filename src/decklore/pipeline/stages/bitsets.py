"""The stage that publishes the deck-by-card matrix of each partition as bitsets.

Queries ask for a few cards in every partition, so the database holds `card_bitsets` in the order
of the cards, where they skip all but a few row groups. The parquet file is in the order of the
partitions, by which its readers filter.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from tempfile import TemporaryFile
from typing import IO

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.measures.bitsets import pack_rows
from decklore.measures.matrix import Ints, row_range
from decklore.pipeline.accept.accepted import split_by
from decklore.pipeline.accept.packed_decks import PackedDeckFile
from decklore.store.published.staging import Staging, labelled

_BYTES_AT_ONCE = 32 << 20
_DECK_KEY = ("format", "identity", "deck_id")
_POSITION = np.dtype(np.int32)


@dataclass(frozen=True)
class _SpilledHolders:
    """A partition's card-by-deck matrix, which waits in a file until all partitions are done."""

    file: IO[bytes]
    offset: int
    """Where in the file the positions of the decks begin."""
    starts: Ints
    """Row i has the positions from `starts[i]` up to `starts[i + 1]`."""
    card_ids: Ints
    """The card of each row, in rising order."""
    deck_count: int

    @classmethod
    def write(cls, file: IO[bytes], holders: csr_array, card_ids: Ints) -> "_SpilledHolders":
        offset = file.tell()
        file.write(holders.indices.astype(_POSITION, copy=False).data)
        return cls(file, offset, holders.indptr.astype(np.int64), card_ids, holders.shape[1])

    def read(self, first_id: int, stop_id: int) -> tuple[Ints, csr_array]:
        """Return the played cards whose ids are in a range, and their rows of the matrix."""
        first, stop = np.searchsorted(self.card_ids, [first_id, stop_id])
        starts = (self.starts[first : stop + 1] - self.starts[first]).astype(_POSITION)
        self.file.seek(self.offset + self.starts[first] * _POSITION.itemsize)
        positions = np.frombuffer(self.file.read(int(starts[-1]) * _POSITION.itemsize), _POSITION)
        parts = np.ones(len(positions), np.uint8), positions, starts
        return self.card_ids[first:stop], csr_array(parts, (stop - first, self.deck_count))


def add_bitsets(
    staging: Staging, decks: pl.DataFrame, lists: PackedDeckFile, cards: pl.DataFrame
) -> None:
    partitions = split_by(decks.select(*_DECK_KEY, "list_id"), "format", "identity")
    if not partitions:
        return
    with TemporaryFile(dir=lists.directory) as file:
        spilled = {
            key: _add_partition(staging, partition, lists, cards["name"], file)
            for key, partition in partitions.items()
        }
        _add_card_bitsets(staging, spilled, cards["name"])
    played = (_card_keys(key, each.card_ids, cards["name"]) for key, each in spilled.items())
    for table, parts in (
        ("bit_decks", (partition.select(_DECK_KEY) for partition in partitions.values())),
        ("bit_cards", played),
    ):
        staging.insert(table, pl.concat(part.with_row_index("position") for part in parts))


def _card_keys(partition: tuple[str, ...], card_ids: Ints, names: pl.Series) -> pl.DataFrame:
    format, identity = partition
    return labelled(names.gather(card_ids).to_frame("card"), format=format, identity=identity)


def _add_partition(
    staging: Staging, decks: pl.DataFrame, lists: PackedDeckFile, names: pl.Series, file: IO[bytes]
) -> _SpilledHolders:
    """Store one partition's `deck_bitsets`, and export its `card_bitsets` to parquet."""
    plays = lists.take(decks["list_id"]).plays()
    holders = plays.T.tocsr()
    is_played = np.diff(holders.indptr) > 0
    card_ids = np.flatnonzero(is_played)
    positions = (is_played.cumsum(dtype=np.int32) - 1)[plays.indices]
    plays = csr_array((plays.data, positions, plays.indptr), (decks.height, len(card_ids)))
    starts = holders.indptr[np.r_[card_ids, -1]]
    holders = csr_array((holders.data, holders.indices, starts), plays.shape[::-1])

    rows = decks.select(_DECK_KEY)
    columns = _card_keys(rows.row(0)[:2], card_ids, names)
    # Parquet has no type for bits, and DuckDB would write them out as text.
    for keys, part in _in_parts(rows, plays):
        staging.insert("deck_bitsets", keys.append_column("bits", _as_bit(_bit_bytes(part))))
        staging.export_rows("deck_bitsets", keys.append_column("bits", _as_blobs(pack_rows(part))))
    for keys, part in _in_parts(columns, holders):
        staging.export_rows("card_bitsets", keys.append_column("bits", _as_blobs(pack_rows(part))))
    return _SpilledHolders.write(file, holders, card_ids)


def _add_card_bitsets(
    staging: Staging, spilled: dict[tuple[str, ...], _SpilledHolders], names: pl.Series
) -> None:
    """Insert the rows of `card_bitsets` in the order of the cards, a range of cards at a time."""
    partitions = pl.DataFrame(list(spilled), ["format", "identity"], orient="row")
    card_bytes = np.zeros(len(names))
    for holders in spilled.values():
        card_bytes[holders.card_ids] += holders.deck_count / 8
    ends = np.flatnonzero(np.diff(card_bytes.cumsum() // _BYTES_AT_ONCE)) + 1
    for first_id, stop_id in pairwise([0, *ends, len(names)]):
        ids, blobs = [], []
        for holders in spilled.values():
            card_ids, part = holders.read(first_id, stop_id)
            ids.append(card_ids)
            blobs.append(_bit_bytes(part))
        card_ids = np.concatenate(ids)
        order = np.argsort(card_ids, kind="stable")
        partition_rows = np.repeat(np.arange(len(ids)), list(map(len, ids)))
        keys = partitions[partition_rows].with_columns(card=names.gather(card_ids))[order]
        bits = _as_bit(pa.concat_arrays(blobs).take(order))
        staging.insert("card_bitsets", keys.to_arrow().append_column("bits", bits))


def _in_parts(keys: pl.DataFrame, matrix: csr_array) -> Iterator[tuple[pa.Table, csr_array]]:
    """Split a matrix and the keys of its rows into parts of a bounded size once packed."""
    step = max(1, 8 * _BYTES_AT_ONCE // matrix.shape[1])
    for start in range(0, keys.height, step):
        yield keys.slice(start, step).to_arrow(), row_range(matrix, slice(start, start + step))


def _as_blobs(rows: NDArray[np.uint8]) -> pa.Array:
    offsets = np.arange(len(rows) + 1, dtype=np.int64) * rows.shape[1]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(rows)]
    return pa.Array.from_buffers(pa.large_binary(), len(rows), buffers)


def _bit_bytes(matrix: csr_array) -> pa.Array:
    """Encode rows as DuckDB's BIT: a byte that counts the padding, that many ones, the bits."""
    padding = -matrix.shape[1] % 8
    rows = pack_rows(matrix, leading_bits=8 + padding)
    rows[:, 0] = padding
    rows[:, 1] |= 0xFF00 >> padding & 0xFF
    return _as_blobs(rows)


def _as_bit(encoded: pa.Array) -> pa.Array:
    bit = pa.opaque(pa.large_binary(), type_name="bit", vendor_name="DuckDB")
    return pa.ExtensionArray.from_storage(bit, encoded)
