"""Whether `card_results` invents effects in shuffled results, and finds planted ones.

    python benchmarks/card_results.py DATA [TRIALS]

DATA is a data folder with a tournament archive. Its Duel Commander events are used. The peer is the
usual test: the same difference, called real beyond three standard errors.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.metagame.card_results import card_results
from decklore.pipeline.accept.accepted import accept_decks
from decklore.store.folder import DataFolder

SHIFTS = (0.1, 0.2, 0.3)
"""The parts of the field by which the entries with a planted card are moved up."""
SAMPLES = ((20, 50), (50, 100), (100, 100_000))
"""Ranges for the smaller of a planted card's two groups of entries."""
IS_PLAIN_FIND = pl.col("raw_effect").abs() > 3 * pl.col("standard_error")
KEY = ["commander", "card_id"]


def shuffled_entries(
    entries: pl.DataFrame, plays: csr_array, seed: int
) -> tuple[pl.DataFrame, csr_array]:
    """Deal the places of each commander's month out anew among its entries."""
    order = pl.col("position").shuffle(seed).over("commander", pl.col("played").dt.truncate("1mo"))
    rows = (
        reordered(entries, seed)
        .select("position", other=order)
        .sort("position")["other"]
        .to_numpy()
    )
    return entries.with_columns(entries["deck_id"].gather(rows)), plays[rows]


def shuffled_lists(
    entries: pl.DataFrame, plays: csr_array, seed: int
) -> tuple[pl.DataFrame, csr_array]:
    """Swap cards between a commander's lists. Each keeps its results, and its players' skill."""
    lists = reordered(entries.unique("deck_id", keep="first", maintain_order=True), seed)
    others = lists.select("deck_id", other=pl.col("position").shuffle(seed).over("commander"))
    rows = entries.join(others, on="deck_id", maintain_order="left")["other"]
    return entries, plays[rows.to_numpy()]


def reordered(rows: pl.DataFrame, seed: int) -> pl.DataFrame:
    return rows[np.random.default_rng(seed).permutation(rows.height)]


def planted(
    entries: pl.DataFrame, plays: csr_array, commander: str, card_id: int, shift: float
) -> pl.DataFrame:
    """Move the commander's entries with the card up their events, and number the places anew."""
    has_card = pl.Series(plays[:, [card_id]].toarray().ravel() > 0)
    moved = entries.with_columns(lift=has_card & (pl.col("commander") == commander))
    place = pl.col("standing") - pl.col("lift") * shift * pl.col("event_size")
    return moved.with_columns(standing=place.rank().over("event_id"))


def main(data: Path, trials: int) -> None:
    accepted = accept_decks(DataFolder(data))
    decks = accepted.decks.filter(format="duel").select("deck_id", "commander", "list_id")
    entries = accepted.events.entries.drop_nulls("top_quarter")
    entries = entries.join(decks, on="deck_id", maintain_order="left").with_row_index("position")
    plays = accepted.lists.take(entries["list_id"]).plays()

    real = card_results(entries, plays)
    sure, plain = real.select(pl.sum("is_sure"), IS_PLAIN_FIND.sum()).row(0)
    print(f"{entries.height:,} entries, {real.height:,} cards: {sure} sure, {plain} plain finds")

    print(f"\nShuffles, of {trials}, with any false find")
    for shuffle in (shuffled_entries, shuffled_lists):
        finds = pl.concat(
            card_results(*shuffle(entries, plays, seed)).select(
                pl.col("is_sure").any(), IS_PLAIN_FIND.any()
            )
            for seed in range(trials)
        )
        print("{}: sure {}, plain {}".format(shuffle.__name__, *finds.sum().row(0)))

    print("\nSmaller group, shift, mean true effect, found, interval holds it, mean shrunk effect")
    for least, most in SAMPLES:
        smaller = pl.min_horizontal("entries_with", "entries_without")
        for shift in SHIFTS:
            outcomes = []
            for seed in range(trials // 4):
                shuffled, cards = shuffled_entries(entries, plays, seed)
                before = card_results(shuffled, cards)
                chosen = before.filter(smaller.is_between(least, most, "left")).sample(seed=seed)
                after = card_results(planted(shuffled, cards, *chosen[KEY].row(0), shift), cards)
                outcomes.append(after.join(chosen.select(*KEY, noise="raw_effect"), on=KEY))
            truth = pl.col("raw_effect") - pl.col("noise")
            figures = pl.concat(outcomes).select(
                truth=truth,
                found=pl.col("effect_low") > 0,
                holds=truth.is_between("effect_low", "effect_high"),
                shrunk="effect",
            )
            line = "{}+, {}, {:.2f}, {:.0%}, {:.0%}, {:.2f}"
            print(line.format(least, shift, *figures.mean().row(0)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 200)
