"""Time and memory with downloads of the real size.

    python benchmarks/downloads.py FOLDER

It generates 15 million rows of EDHREC's counts and 600 MB of combos in FOLDER, unless they
are there, and measures each step of reading them in a process of its own.
"""

import argparse
import gzip
import io
import resource
import shutil
import subprocess
import sys
import tarfile
import time
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import msgspec
import numpy as np
import polars as pl

from decklore.cards.frame import card_frame
from decklore.demo.world import World
from decklore.pipeline.stages.downloads import (
    add_edhrec,
    add_tables,
    load_combo_tables,
    load_edhrec,
    load_tags,
)
from decklore.store.catalog import load_catalog
from decklore.store.combos import load_combos
from decklore.store.downloads.download import store_download
from decklore.store.downloads.edhrec import COUNTS
from decklore.store.downloads.snapshots import SnapshotFile, incoming, sha256_of
from decklore.store.downloads.spellbook import VARIANTS
from decklore.store.folder import DataFolder
from decklore.store.published.publish import publishing
from decklore.store.published.staging import Task

COMMANDERS, CARDS_A_COMMANDER, COMBOS = 3_626, 4_250, 116_000
IMAGES = [f"imageUri{side}{size}" for side in ("Front", "Back") for size in "ABCDE"]


def generate(root: Path) -> None:
    World(0, tail=24_000).store_cards(folder := DataFolder(root / "data"))
    cards = load_catalog(folder).cards
    generate_counts(root, pl.Series([card.name for card in cards]))
    random = Random(0)
    with gzip.open(root / "variants.json.gz", "wb", compresslevel=1) as file:
        file.write(b'{"timestamp": "2026-01-01T00:00:00Z", "variants": [')
        for number in range(COMBOS):
            pieces = random.sample(cards[:7_000], random.randint(2, 5))
            file.write(b"," * bool(number) + msgspec.json.encode(variant(number, pieces)))
        file.write(b"]}")
        print(f"{COMBOS:,} combos in {file.tell() / 1e6:.0f} MB")


def generate_counts(root: Path, names: pl.Series) -> None:
    random = np.random.default_rng(0)
    decks = np.maximum(50, 40_000 // np.sqrt(np.arange(1, COMMANDERS + 1))).astype(int)
    counts = io.BytesIO()
    for commander, its_decks in enumerate(decks):
        played = names.gather(random.choice(len(names), CARDS_A_COMMANDER, replace=False))
        count = np.maximum(1, its_decks * 20 // np.arange(21, 21 + CARDS_A_COMMANDER))
        rows = pl.DataFrame({"commander": names[commander], "card": played, "count": count})
        rows.write_csv(counts, include_header=not commander)
    print(f"{COMMANDERS * CARDS_A_COMMANDER:,} counts in {counts.tell() / 1e6:.0f} MB")
    averages = io.BytesIO()
    leaders = {"commander": names[:COMMANDERS], "commander2": None, "number_decks": decks}
    pl.DataFrame(leaders).write_csv(averages)
    pack(root / "data.tgz", "edhrec.csv", counts)
    pack(root / "averages.tgz", "averages.csv", averages)


def pack(path: Path, name: str, content: io.BytesIO) -> None:
    member = tarfile.TarInfo(f"generated/{name}")
    member.size = content.tell()
    content.seek(0)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.addfile(member, content)


def variant(number, cards):
    """Make a combo as large as a real one, which is mostly picture addresses and prose."""
    return {
        "id": str(number),
        "uses": [
            {
                "card": {"name": card.name, "oracleId": card.oracle_id}
                | {key: f"https://pictures.invalid/{key}/{card.oracle_id}.jpg" for key in IMAGES},
                "quantity": 1,
                "mustBeCommander": False,
            }
            for card in cards
        ],
        "requires": [],
        "produces": [{"feature": {"name": f"Infinite things of kind {kind}"}} for kind in range(6)],
        "bracketTag": "RSPOCE"[number % 6],
        "notablePrerequisites": "You control at least five lands.",
        "description": "Activate it, and repeat. " * 45,
    }


def storing(download):
    def store(root: Path) -> None:
        folder = DataFolder(root / "data")
        with folder.writing(), incoming(folder, download.name) as gathered:
            files = {}
            for name in download.files:
                path = Path(shutil.copy(root / name, gathered))
                files[name] = SnapshotFile("generated", sha256_of(path), datetime.now(UTC))
            store_download(folder, download, gathered, files)

    return store


def publish(root: Path) -> None:
    catalog = load_catalog(folder := DataFolder(root / "data"))
    with publishing(folder) as staging:
        edhrec, cards = load_edhrec(folder, catalog), card_frame(catalog.cards)
        tables = load_tags(folder, catalog) | load_combo_tables(folder, catalog)
        staging.side_by_side([Task("edhrec", lambda to: add_edhrec(to, edhrec, cards))])
        staging.side_by_side([Task("others", lambda to: add_tables(to, tables, cards))])
    parquet = sum(path.stat().st_size for path in folder.parquet.iterdir())
    print(f"database {folder.database.stat().st_size / 1e6:.0f} MB, parquet {parquet / 1e6:.0f} MB")


STEPS = {
    "generate": generate,
    "check and store the counts": storing(COUNTS),
    "check and store the combos": storing(VARIANTS),
    "index the combos": lambda root: load_combos(DataFolder(root / "data")),
    "load the index again": lambda root: load_combos(DataFolder(root / "data")),
    "publish both": publish,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--step", choices=STEPS, help="run only this one")
    arguments = parser.parse_args()
    if not arguments.step:
        print(f"Data: invented downloads of the real size, in {arguments.folder}.", flush=True)
        for step in STEPS:
            if step != "generate" or not (arguments.folder / "variants.json.gz").exists():
                subprocess.run([sys.executable, *sys.argv, "--step", step], check=True)
        return
    wall, cpu = time.perf_counter(), time.process_time()
    STEPS[arguments.step](arguments.folder)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{arguments.step}: {wall:.2f} s, {cpu:.2f} s of CPU, {peak:,.0f} MiB at most", flush=True
    )


if __name__ == "__main__":
    main()
