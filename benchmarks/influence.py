"""Influence of one large partition, beside plain scipy and a DuckDB self-join.

    python benchmarks/influence.py [DECKS]

The partition is made of casual decks with black and green, crossed as in crossed.py.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa
from crossed import cross, load_parents
from scipy.sparse import csr_array, diags_array

from decklore.measures.influence import measure_influence
from decklore.measures.matrix import count_cards
from decklore.pipeline.jobs import map_locally


def make_partition(decks: int) -> csr_array:
    with TemporaryDirectory() as scratch:
        casual = [parent for parent in load_parents(Path(scratch)) if parent.format == "commander"]
    columns: dict[str, int] = {}
    rows = [
        sorted(columns.setdefault(name, len(columns)) for name in names)
        for names in ((*deck["commanders"], *deck["cards"]) for deck in cross(casual, decks, "BG"))
    ]
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csr_array((np.ones(starts[-1], np.uint8), np.concatenate(rows, dtype=np.int32), starts))


def ours(plays: csr_array):
    [pairs] = measure_influence([plays], map_locally)
    return pairs


def plain_scipy(plays: csr_array, frequent: np.ndarray) -> np.ndarray:
    """All of XᵀX and P, then only the block of P·P that is needed."""
    x = plays.astype(np.float64)
    c = (x.T @ x).tocsr()
    c.setdiag(0)
    p = diags_array(1 / np.maximum(c.sum(axis=1), 1)) @ c
    rows = p[frequent]
    ratio = rows[:, frequent].toarray() / (rows @ p[:, frequent]).toarray()
    return ratio[np.triu_indices(len(frequent), k=1)]


def self_join(connection: duckdb.DuckDBPyConnection) -> None:
    """Only the counts that influence needs: frequent cards against all."""
    connection.execute(
        """
        create or replace table together as
        select a.card as card_a, b.card as card_b, count(*) as decks
        from plays as a
        join plays as b using (deck)
        where a.card in (select card from frequent)
        group by a.card, b.card
        """
    )


def timed(function, *arguments, repeats: int = 1):
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = function(*arguments)
        seconds.append(time.perf_counter() - started)
    return result, float(np.median(seconds))


def main(decks: int = 100_000) -> None:
    plays = make_partition(decks)
    frequent = np.flatnonzero(20 * count_cards(plays) >= decks)
    print(f"{decks:,} decks, {plays.shape[1]:,} cards, {len(frequent)} frequent")

    pairs, seconds = timed(ours, plays, repeats=3)
    print(f"decklore          {seconds:6.2f} s")

    expected, plain_seconds = timed(plain_scipy, plays, frequent)
    np.testing.assert_allclose(pairs["influence"], expected, rtol=1e-9)
    print(f"plain scipy       {plain_seconds:6.2f} s  {plain_seconds / seconds:4.0f}x, equal")

    connection, entries = duckdb.connect(), plays.tocoo()
    connection.execute("set enable_progress_bar = false")
    connection.from_arrow(pa.table({"deck": entries.row, "card": entries.col})).create("plays")
    connection.from_arrow(pa.table({"card": frequent})).create("frequent")
    _, join_seconds = timed(self_join, connection)
    counted = connection.execute(
        "select decks from together where card_a < card_b and card_b in (from frequent) "
        "order by card_a, card_b"
    ).fetchnumpy()
    np.testing.assert_array_equal(pairs.filter(pairs["together"] > 0)["together"], counted["decks"])
    print(f"DuckDB self-join  {join_seconds:6.2f} s  {join_seconds / seconds:4.0f}x, equal counts")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
