"""Time and memory with downloads of the real size.

    python benchmarks/downloads.py FOLDER
    python benchmarks/downloads.py FOLDER --refresh [--peer OLD/bin/decklore]

The first generates 15 million rows of EDHREC's counts and 600 MB of combos in FOLDER, unless they
are there, and measures each step of reading them in a process of its own.

The second serves the real-size files of ../shared on loopback, and measures a whole first refresh,
without and with the shared decks. On each result it then measures every question and the site.
"""

import argparse
import gzip
import io
import re
import resource
import shutil
import signal
import subprocess
import sys
import tarfile
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from threading import Thread

import httpx
import msgspec
import numpy as np
import polars as pl
import psutil
from crossed import SHARED
from questions import DECK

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


OURS = [sys.executable, "-m", "decklore"]
COMMANDER = "Meren of Clan Nel Toth"
QUESTIONS = [
    ["card", "Sol Ring"],
    ["commander", COMMANDER],
    ["commanders", "--with", "Skullclamp"],
    ["advise", DECK],
    ["brew", COMMANDER],
    ["mana", DECK],
    ["check", DECK],
    ["graph", "--identity", "B"],
    ["graph"],
    ["sql", "select commander, card from edhrec_cards order by synergy desc limit 5"],
    ["report"],
]


@contextmanager
def measured(label: str, *command: object):
    """Run a command. Its peak is the largest sum of its processes' resident memory."""
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    sums = [0]

    def sample() -> None:
        while process.returncode is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sums.append(sum(member.memory_info().rss for member in family))
            time.sleep(0.05)

    Thread(target=sample, daemon=True).start()
    with process:
        yield process
        process.communicate()
    if process.returncode:
        sys.exit(f"{label} failed with status {process.returncode}")
    wall = time.perf_counter() - started
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    print(f"{label}: {wall:.1f} s, {cpu:.1f} s of CPU, {max(sums) / 2**30:.2f} GiB", flush=True)


def measure(label: str, *command: object) -> None:
    with measured(label, *command):
        pass


def first_refresh(label: str, program: list, data: Path, hosts: Path, decks: list[Path]) -> None:
    shutil.rmtree(data, ignore_errors=True)
    serve = [sys.executable, SHARED / "downloads" / "serve", data, "--root", hosts]
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        try:
            # Until it is ready, the folder's settings do not point at loopback.
            if server.stdout.readline().strip() != b"ready":
                sys.exit("The downloads could not be served.")
            if decks:
                command = [*program, "import", *decks, "--data", data]
                subprocess.run(command, check=True, capture_output=True)
            measure(label, *program, "refresh", "--data", data)
        finally:
            server.terminate()


def browse(data: Path) -> None:
    """Open a page of each kind, and ask for advice on a deck."""
    with measured("  serve", *OURS, "serve", "--port", 0, "--data", data) as server:
        try:
            address = httpx.URL(server.stdout.readline().strip())
            with httpx.Client(timeout=300, trust_env=False) as client:
                overview = client.get(address.join("/index.html")).text
                lookups = re.search(r"data/[0-9T]+", overview)[0]
                scripts = (f"{lookups}/{name}.js" for name in ("index", "card-900", "commander-90"))
                for path in ("commander/commanders.html", "commander/B.html", *scripts):
                    client.get(address.join(f"/{path}")).raise_for_status()
                client.post(address, files={"file": DECK.read_bytes()}).raise_for_status()
        finally:
            server.send_signal(signal.SIGINT)


def refreshes(root: Path, peer: Path | None) -> None:
    if not (hosts := root / "hosts").exists():
        subprocess.run([sys.executable, SHARED / "downloads" / "full-size", hosts], check=True)
    shared_decks = sorted(SHARED.glob("decks/*.jsonl.gz"))
    for name, decks in {"without-decks": [], "with-decks": shared_decks}.items():
        first_refresh(f"refresh {name}", OURS, data := root / name, hosts, decks)
        for question in QUESTIONS:
            measure(f"  {' '.join(map(str, question))[:30]}", *OURS, *question, "--data", data)
        browse(data)
        if peer:
            first_refresh(f"the peer's refresh {name}", [peer], root / f"peer-{name}", hosts, decks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--step", choices=STEPS, help="run only this one")
    parser.add_argument("--refresh", action="store_true", help="measure whole refreshes instead")
    parser.add_argument("--peer", type=Path, help="a `decklore` command to refresh with too")
    arguments = parser.parse_args()
    if arguments.refresh:
        print(f"Data: the real-size downloads and the real decks of {SHARED}.", flush=True)
        refreshes(arguments.folder, arguments.peer)
        return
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
