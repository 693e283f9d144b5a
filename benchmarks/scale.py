"""Imports, first builds and nightly builds, beside an earlier release on the same decks.

    python benchmarks/scale.py --peer OLD_ENVIRONMENT/bin/decklore
    python benchmarks/scale.py --sizes 5000000 --nights 1

A million decks need about 10 GB of disk. Corpora already in the scratch folder are used again.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import polars as pl
from crossed import SHARED, announce_data, card_files, load_parents, real_decks, write_corpus

from decklore.store.downloads.download import Download, store_download
from decklore.store.downloads.edhrec import COUNTS
from decklore.store.downloads.mtgjson import CARDS, PRICES
from decklore.store.downloads.scryfall import TAGS
from decklore.store.downloads.snapshots import SnapshotFile, incoming, sha256_of
from decklore.store.downloads.spellbook import VARIANTS
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database

OURS = [sys.executable, "-m", "decklore"]
DECKS_A_NIGHT = 100

BY_BITSETS = "select deck_id from decks_with($cards, [])"
BY_JOIN = """
    select deck_id from deck_cards
    where card in (select unnest($cards))
    group by deck_id having count(*) = 3
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gibibytes: float


def measure(label: str, *command: object) -> Cost:
    """GNU time reads the command's own peak, where `wait4` would count this process's too."""
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["/usr/bin/time", "-f", "%e %U %S %M", "-o", report.name, *map(str, command)]
        finished = subprocess.run(timed, capture_output=True, text=True)
        if finished.returncode:
            sys.exit(f"{label} failed:\n{finished.stderr}")
        seconds, user, system, kibibytes = map(float, report.read().split())
    cost = Cost(seconds, user + system, kibibytes / 2**20)
    if label:
        print("  {}: {:.1f} s, {:.0f} s of CPU, {:.2f} GiB".format(label, *cost), flush=True)
    return cost


def size(path: Path) -> str:
    total = sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
    return f"{total / 1e6:,.0f} MB"


def store(folder: DataFolder, download: Download, price_factor: float | None = None) -> None:
    """Store one of the real downloads as a crawl would, maybe with every price changed."""
    with folder.writing(), incoming(folder, download.name) as gathered:
        for name in download.files:
            [source] = (SHARED / "downloads").rglob(name.replace("tags.", "tags*."))
            shutil.copyfile(source, gathered / name)
            if price_factor:
                price = (pl.col("price") * price_factor).round(2)
                pl.read_parquet(source).with_columns(price).write_parquet(gathered / name)
        files = {
            name: SnapshotFile("benchmark", sha256_of(gathered / name), datetime.now(UTC))
            for name in download.files
        }
        store_download(folder, download, gathered, files)


def corpus_file(scratch: Path, decks: int, invented: bool, seed: int = 0) -> Path:
    path = scratch / f"{decks}-{seed}.jsonl"
    if not path.exists():
        write_corpus(path.with_suffix(".part"), load_parents(scratch, invented), decks, seed)
        path.with_suffix(".part").rename(path)
    return path


def run_through(
    name: str,
    command: list[str],
    root: Path,
    cards: list[Path],
    decks: list[Path],
    nights: list[Path],
    downloads: bool,
) -> dict[str, float]:
    """Return the seconds of the import, of the first build, and of the median night's build."""
    shutil.rmtree(root, ignore_errors=True)
    folder, data = DataFolder(root), ("--data", root)
    measure("", *command, "import", *cards, *data)
    seconds = {"import": measure(f"{name}, import", *command, "import", *decks, *data).seconds}
    for download in (CARDS, PRICES, COUNTS, TAGS, VARIANTS) if downloads else ():
        store(folder, download)
    seconds["first build"] = measure(f"{name}, first build", *command, "build", *data).seconds
    parts = folder.raw / "decks", folder.database, folder.parquet, folder.cache
    print(f"  {name}:", ", ".join(f"{part.name} {size(part)}" for part in parts), flush=True)
    builds = []
    for number, night in enumerate(nights, 1):
        measure("", *command, "import", night, *data)
        if downloads:
            store(folder, PRICES, price_factor=1 + number / 20)
        builds.append(measure(f"{name}, night {number}", *command, "build", *data).seconds)
    return seconds | ({"nightly build": median(builds)} if builds else {})


def digests(folder: DataFolder) -> dict[str, int]:
    """Return a checksum of each table's rows that does not depend on their order."""
    paths = set(folder.parquet.glob("*.parquet")) - {folder.parquet / "build_info.parquet"}
    row_hash = pl.struct(pl.all()).hash().sum()
    return {
        path.name: pl.scan_parquet(path).select(row_hash).collect(engine="streaming").item()
        for path in paths
    }


def on_a_cluster(folder: DataFolder) -> None:
    """Build from nothing with two worker processes, and see what stays on the client."""
    from distributed import Client, LocalCluster

    local = digests(folder)
    shutil.rmtree(folder.cache / "build")
    with ExitStack() as stack:
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
        cluster = stack.enter_context(LocalCluster(n_workers=2, threads_per_worker=1, **options))
        client = stack.enter_context(Client(cluster))
        before, own = sum(client.run(time.process_time).values()), time.process_time()
        command = *OURS, "build", "--cluster", cluster.scheduler_address, "--data", folder.root
        spent = measure("the client of a cluster", *command).cpu_seconds
        workers = sum(client.run(time.process_time).values()) - before
        scheduler = time.process_time() - own
    print(
        f"  workers {workers:.0f} s of CPU, scheduler {scheduler:.0f} s: the client has "
        f"{spent / (spent + workers + scheduler):.0%}; equal tables: {digests(folder) == local}",
        flush=True,
    )


def three_cards(folder: DataFolder) -> None:
    with Database(folder) as database:
        ranked = "select card from popularity group by card order by sum(decks) desc, card"
        names = [name for (name,) in database.rows(ranked)]
        for ranks in ((1, 2, 3), (10, 30, 100), (20, 200, 2000)):
            cards, answers, seconds = [names[rank - 1] for rank in ranks], [], []
            for query in (BY_BITSETS, BY_JOIN):
                runs = []
                for _ in range(5):
                    started = time.perf_counter()
                    found = database.connection.execute(query, {"cards": cards}).fetchnumpy()
                    runs.append(time.perf_counter() - started)
                answers.append(np.sort(found["deck_id"]))
                seconds.append(np.median(runs))
            np.testing.assert_array_equal(*answers)
            print(
                f"  decks with the cards ranked {ranks}: {len(answers[0]):,}; "
                f"bitsets {seconds[0] * 1000:.0f} ms, join {seconds[1] * 1000:.0f} ms, "
                f"{seconds[1] / seconds[0]:.1f}x",
                flush=True,
            )


def main(options: argparse.Namespace, scratch: Path) -> None:
    invented = options.invented
    announce_data(invented)
    # Corpora are reused between runs, so invented ones must not be taken for real ones.
    scratch /= "invented" if invented else "real"
    scratch.mkdir(parents=True, exist_ok=True)
    cards = card_files(scratch, invented)
    seeds = range(1, options.nights + 1)
    nights = [corpus_file(scratch, DECKS_A_NIGHT, invented, seed) for seed in seeds]
    downloads = not invented and not options.no_downloads
    for decks in options.sizes:
        files = real_decks() if decks == "real" else [corpus_file(scratch, int(decks), invented)]
        print(f"{decks} decks", flush=True)
        folder = DataFolder(scratch / f"{decks}-ours")
        ours = run_through("ours", OURS, folder.root, cards, files, nights, downloads)
        if options.peer:
            root, few = scratch / f"{decks}-peer", nights[: options.peer_nights]
            # Or a PYTHONPATH would have it run this checkout.
            peer = ["env", "-u", "PYTHONPATH", options.peer]
            theirs = run_through("peer", peer, root, cards, files, few, downloads=False)
            for work, seconds in theirs.items():
                print(f"  {work}: {seconds / ours[work]:.2f} times as fast", flush=True)
            shutil.rmtree(root)
        three_cards(folder)
        if decks == options.cluster:
            on_a_cluster(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", help="the `decklore` command of another release")
    parser.add_argument("--sizes", nargs="+", default=["real", "1000000"])
    parser.add_argument("--nights", type=int, default=5)
    parser.add_argument("--peer-nights", type=int, help="fewer for the peer, to save time")
    parser.add_argument("--no-downloads", action="store_true", help="only what the peer is given")
    parser.add_argument("--cluster", metavar="SIZE", help="also build this one on Dask")
    parser.add_argument("--scratch", type=Path)
    parser.add_argument("--invented", action="store_true", help="cross generated decks")
    with tempfile.TemporaryDirectory() as default:
        options = parser.parse_args()
        if options.invented and "real" in options.sizes:
            parser.error("--invented needs --sizes in numbers of decks, such as --sizes 100000")
        main(options, options.scratch or Path(default))
