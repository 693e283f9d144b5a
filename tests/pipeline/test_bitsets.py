from collections import defaultdict

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import csr_array

from decklore.pipeline.accept.packed_decks import PackedDeckFile, PackedDecks
from decklore.pipeline.stages import bitsets

SIZES = {"B": 1, "G": 8, "R": 21}
CARDS = 30


class Recorder:
    def __init__(self):
        self.inserted, self.exported = defaultdict(list), defaultdict(list)

    def insert(self, table, rows):
        self.inserted[table] += pa.table(rows).to_pylist()

    def export_rows(self, table, rows):
        self.exported[table] += rows.to_pylist()


@pytest.mark.parametrize("bytes_at_once", [1, 7, 1 << 20])
def test_card_bitsets_are_the_same_however_they_are_split(tmp_path, monkeypatch, bytes_at_once):
    monkeypatch.setattr(bitsets, "_BYTES_AT_ONCE", bytes_at_once)
    identities = np.repeat(list(SIZES), list(SIZES.values()))
    plays = np.random.default_rng(0).random((len(identities), CARDS)) < 0.15
    leads = np.zeros_like(plays)
    leads[:, 3] = plays[:, 3] = True
    lists = PackedDeckFile(tmp_path, CARDS)
    ids = lists.append(PackedDecks.of(csr_array(plays), csr_array(leads), np.full(len(plays), -1)))
    decks = pl.DataFrame({"format": "duel", "identity": identities, "deck_id": ids, "list_id": ids})
    names = [f"card {number:02}" for number in range(CARDS)]

    staging = Recorder()
    bitsets.add_bitsets(staging, decks, lists, pl.DataFrame({"name": names}))

    expected = [
        (name, identity, column.tolist())
        for card_id, name in enumerate(names)
        for identity in SIZES
        if (column := plays[identities == identity, card_id]).any()
    ]

    def unpacked(row, skipped):
        bits = np.unpackbits(np.frombuffer(row["bits"], np.uint8))[skipped:]
        return row["card"], row["identity"], bits[: SIZES[row["identity"]]].tolist()

    in_database = [unpacked(row, 8 + row["bits"][0]) for row in staging.inserted["card_bitsets"]]
    assert in_database == expected
    assert sorted(unpacked(row, 0) for row in staging.exported["card_bitsets"]) == expected
