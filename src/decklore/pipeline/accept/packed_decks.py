"""The cards of screened decks: compact enough to send to a worker, and on disk until needed."""

import mmap
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.errors import DeckloreError
from decklore.measures.matrix import DeckMatrix, Flags, Ints

UNKNOWN_QUANTITY = -1
NO_COMPANION = -1

_WINDOW_BYTES = 64 << 20


def _entry_type(card_count: int) -> np.dtype[Any]:
    return np.dtype([("card_id", np.min_scalar_type(card_count)), ("quantity", np.int16)])


@dataclass(frozen=True)
class PackedDecks:
    """The cards of some decks, commanders included, at about four bytes a card."""

    card_count: int
    entries: NDArray[Any]
    """The `card_id` and `quantity` of each card of each deck, one deck after another."""
    starts: NDArray[np.int32]
    """The entries of deck i are `entries[starts[i] : starts[i + 1]]`."""
    zones: NDArray[np.int32]
    """Three numbers for each deck, which describe its command zone.

    The first two are the places of its commanders among its own entries, and are equal if it has
    only one. The third is the `card_id` of its companion, or `NO_COMPANION`.
    """

    @classmethod
    def of(cls, quantities: csr_array, leads: csr_array, companions: Ints) -> "PackedDecks":
        entries = np.empty(quantities.nnz, _entry_type(quantities.shape[1]))
        entries["card_id"], entries["quantity"] = quantities.indices, quantities.data
        starts = quantities.indptr.astype(np.int32)
        leaders = np.flatnonzero((quantities.astype(np.bool_) + leads.astype(np.int8)).data == 2)
        first, last = leaders[leads.indptr[:-1]], leaders[leads.indptr[1:] - 1]
        zones = np.column_stack([first - starts[:-1], last - starts[:-1], companions])
        return cls(quantities.shape[1], entries, starts, zones.astype(np.int32))

    def __len__(self) -> int:
        return len(self.zones)

    def slice(self, start: int, stop: int) -> "PackedDecks":
        starts = self.starts[start : stop + 1]
        entries = self.entries[starts[0] : starts[-1]]
        return PackedDecks(self.card_count, entries, starts - starts[0], self.zones[start:stop])

    @property
    def companions(self) -> NDArray[np.int32]:
        return self.zones[:, 2]

    @property
    def leaders(self) -> NDArray[np.int32]:
        """The `card_id`s of each deck's two commanders. A single commander is given twice."""
        return np.asarray(self.entries["card_id"][self._leader_entries()], np.int32)

    def is_commander(self) -> Flags:
        flags = np.zeros(len(self.entries), np.bool_)
        flags[self._leader_entries()] = True
        return flags

    def plays(self) -> csr_array:
        """Return the deck-by-card matrix with a 1 for each card that a deck has."""
        return self._with_values(np.ones(len(self.entries), np.uint8))

    def copies(self) -> csr_array:
        """Return the deck-by-card matrix of quantities, with 1 where the quantity is unknown."""
        return self._with_values(self.entries["quantity"].clip(1))

    def leads(self) -> csr_array:
        """Return the deck-by-card matrix with a 1 for each of a deck's commanders."""
        leaders = self.leaders
        is_new = np.column_stack([np.ones(len(self), np.bool_), leaders[:, 0] != leaders[:, 1]])
        starts = np.r_[0, is_new.sum(axis=1).cumsum()].astype(np.int32)
        parts = np.ones(starts[-1], np.uint8), leaders[is_new], starts
        return csr_array(parts, shape=(len(self), self.card_count))

    def _leader_entries(self) -> NDArray[np.int32]:
        return self.starts[:-1, None] + self.zones[:, :2]

    def _with_values(self, values: NDArray[Any]) -> csr_array:
        card_ids = self.entries["card_id"].astype(np.int32)
        return csr_array((values, card_ids, self.starts), shape=(len(self), self.card_count))


class Shard(NamedTuple):
    """Some decks as a job for a worker: row i of `decks` describes deck i of `lists`."""

    decks: pl.DataFrame
    lists: PackedDecks

    def matrix(self) -> DeckMatrix:
        return DeckMatrix(self.decks, self.lists.plays(), self.lists.leads())


class PackedDeckFile:
    """The cards of all screened decks in a temporary file, looked up by `list_id`.

    The file is deleted when this object is, or when the process ends. It is mapped anew for each
    window that is read, since mapped pages count towards the process's memory.
    """

    def __init__(self, directory: Path, card_count: int) -> None:
        self.directory, self._card_count = directory, card_count
        self._entry = _entry_type(card_count)
        self._file = TemporaryFile(dir=directory, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets = np.zeros(1, np.int64)
        self._zones = np.zeros((0, 3), np.int32)
        self.batches: list[range] = []
        """The `list_id`s of each batch."""

    def append(self, lists: PackedDecks) -> range:
        """Add a batch of decks, and return the `list_id`s that they get."""
        try:
            lists.entries.tofile(self._file)
        except OSError as error:
            raise DeckloreError(
                f"could not write in {self.directory}: {error}. The last build stays in place. "
                "If the disk is full, free some space; then build again."
            ) from error
        ends = self._offsets[-1] + lists.starts[1:].astype(np.int64) * self._entry.itemsize
        self.batches.append(range(len(self._zones), len(self._zones) + len(lists)))
        self._offsets, self._zones = np.r_[self._offsets, ends], np.r_[self._zones, lists.zones]
        return self.batches[-1]

    def shard(self, decks: pl.DataFrame, *columns: str) -> Shard:
        """Read the cards of some decks, and pair them with these columns of theirs, or with all."""
        return Shard(decks.select(columns or pl.all()), self.take(decks["list_id"]))

    def __iter__(self) -> Iterator[PackedDecks]:
        """Yield the decks of one batch at a time."""
        return (self.take(np.arange(batch.start, batch.stop)) for batch in self.batches)

    def take(self, list_ids: pl.Series | Ints) -> PackedDecks:
        ids = np.asarray(list_ids, np.int64)
        if not len(ids):
            nothing = np.zeros(0, self._entry)
            return PackedDecks(self._card_count, nothing, np.zeros(1, np.int32), self._zones[:0])
        if (np.diff(ids) == 1).all():
            return self._lists(self._mapped().slice(ids[0], len(ids)), ids)
        order = np.argsort(ids, kind="stable")
        windows = self._offsets[ids[order]] // _WINDOW_BYTES
        bounds = pairwise([0, *np.flatnonzero(np.diff(windows)) + 1, len(ids)])
        parts = [self._mapped().take(ids[order[start:stop]]) for start, stop in bounds]
        taken = parts.pop() if len(parts) == 1 else pa.concat_arrays(parts)
        del parts
        if (np.diff(ids) < 0).any():
            taken = taken.take(np.argsort(order))
        return self._lists(taken, ids)

    def _lists(self, values: pa.Array, ids: Ints) -> PackedDecks:
        _, ends, content = values.buffers()
        offsets = np.frombuffer(ends, np.int64)[values.offset :][: len(ids) + 1]
        starts = ((offsets - offsets[0]) // self._entry.itemsize).astype(np.int32)
        entries = np.frombuffer(content, self._entry, starts[-1], offsets[0])
        return PackedDecks(self._card_count, entries, starts, self._zones[ids])

    def _mapped(self) -> pa.Array:
        """Map the file as an Arrow array with one binary value a deck, which is fast to gather."""
        content = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        buffers = [None, pa.py_buffer(self._offsets), pa.py_buffer(content)]
        return pa.Array.from_buffers(pa.large_binary(), len(self._zones), buffers)
