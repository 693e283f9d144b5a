"""Measure what a year of nightly refreshes adds to a data folder.

    python benchmarks/history.py DATA SCRATCH

DATA is a data folder with MTGJSON's and EDHREC's downloads, and is only read. In a copy of its
raw store under SCRATCH, a year of issues is made up: each night the given share of each
currency's prices moves by a few percent and at least a cent, and each week all of EDHREC's totals
move. Every card is given a total, as in the real file.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import time
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from decklore.pipeline.run import build
from decklore.store.downloads.download import history_checksums, read_download, record_history
from decklore.store.downloads.edhrec import COUNTS
from decklore.store.downloads.mtgjson import CARDS, PRICES
from decklore.store.folder import DataFolder
from decklore.store.raw.history import History, Issue

DAILY_VOLATILITY = 0.03


def moved_prices(prices: pl.DataFrame, share: float, random: np.random.Generator) -> pl.DataFrame:
    def moved(column: str) -> pl.Series:
        before = prices[column].to_numpy()
        step = np.maximum(0.01, np.abs(before * random.normal(0, DAILY_VOLATILITY, len(before))))
        step *= random.choice([-1, 0, 1], len(before), p=[share / 2, 1 - share, share / 2])
        return pl.Series(column, np.maximum(0.01, before + step).round(2), nan_to_null=True)

    return prices.with_columns(moved("price_usd"), moved("price_eur"))


def moved_totals(totals: pl.DataFrame, random: np.random.Generator) -> pl.DataFrame:
    decks = totals["decks"].to_numpy()
    change = random.poisson(decks / 80) - random.poisson(decks / 104)
    return totals.with_columns(decks=np.maximum(1, decks + change))


def simulate(folder: DataFolder, share: float, nights: int) -> None:
    random, rows = np.random.default_rng(0), {}
    for download in (CARDS, PRICES, COUNTS):
        record_history(folder, download)
        rows[download.name] = download.issue(folder, read_download(folder, download).tables)
    cards = rows[CARDS.name].select("name", kind=pl.lit("card"))
    cards = cards.with_columns(decks=random.lognormal(7.5, 2, cards.height).astype(np.int64) + 1)
    commanders = rows[COUNTS.name].filter(pl.col("kind") != "card")
    rows[COUNTS.name] = pl.concat([commanders, cards], how="diagonal")

    first_day = max(history_checksums(folder, PRICES)) + timedelta(1)
    for night in range(nights):
        rows[PRICES.name] = moved_prices(rows[PRICES.name], share, random)
        due = [CARDS, PRICES]
        if night % 7 == 6:
            rows[COUNTS.name] = moved_totals(rows[COUNTS.name], random)
            due.append(COUNTS)
        for download in due:
            issue = Issue(first_day + timedelta(night), "simulated", rows[download.name])
            History(folder, download.source, download.name).record(issue)


STEPS = {
    "a first build": lambda folder, share: build(folder),
    "record a night": partial(simulate, nights=1),
    "a night's build": lambda folder, share: build(folder),
    "record a year": partial(simulate, nights=363),
    "a build after that year": lambda folder, share: build(folder),
    "record its last night": partial(simulate, nights=1),
    "that night's build": lambda folder, share: build(folder),
}


def megabytes(path: Path) -> float:
    return sum(each.stat().st_size for each in [path, *path.rglob("*")] if each.is_file()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--moving", type=float, default=0.5, help="the share of prices that move")
    parser.add_argument("--step", choices=STEPS, help="run only this one")
    arguments = parser.parse_args()
    folder = DataFolder(arguments.scratch)
    if not arguments.step:
        print(f"Data: the downloads in {arguments.data}, with invented changes.", flush=True)
        shutil.copytree(DataFolder(arguments.data).raw, folder.raw)
        for step in STEPS:
            subprocess.run([sys.executable, *sys.argv, "--step", step], check=True)
        return
    STEPS[arguments.step](folder, arguments.moving)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    sizes = (megabytes(path) for path in (folder.raw / "history", folder.database, folder.parquet))
    print(
        f"{arguments.step}: {time.process_time():.0f} s of CPU, {peak:,.0f} MiB at most;",
        "history {:.1f} MB, database {:.1f} MB, parquet {:.1f} MB".format(*sizes),
        flush=True,
    )


if __name__ == "__main__":
    main()
