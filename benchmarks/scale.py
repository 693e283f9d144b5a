"""Import and build at two sizes, then queries, a quiet refresh and the size on disk.

    python benchmarks/scale.py [SCRATCH_FOLDER] [DECKS]

It needs about 10 GB of disk at the default of a million decks. Corpora already in the scratch
folder are used again.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
from crossed import card_files, load_parents, write_corpus

from decklore.importing.corpora import read_corpus
from decklore.pipeline.run import is_current
from decklore.store.database import Database
from decklore.store.folder import DataFolder
from decklore.store.raw import RawStore

NIGHTS, DECKS_A_NIGHT = 365, 100

BY_BITSETS = "select deck_id from decks_with($cards, [])"
BY_JOIN = """
    select deck_id from deck_cards
    where card in (select unnest($cards))
    group by deck_id having count(*) = 3
"""


def measure(*arguments: object) -> tuple[float, float]:
    """Run a command, and return its seconds and its peak memory in GiB."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "decklore", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 2**20


def size(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


def import_and_build(corpus: Path, decks: int) -> tuple[DataFolder, float]:
    folder = DataFolder(corpus.with_suffix(""))
    shutil.rmtree(folder.root, ignore_errors=True)
    importing = measure("import", *card_files(corpus.parent), corpus, "--data", folder.root)
    building = measure("build", "--data", folder.root)
    with Database(folder) as database:
        [(accepted, cards, per_deck)] = database.rows(
            "select (select count(*) from decks), count(distinct card), "
            "sum(decks) / (select count(*) from decks) from popularity"
        )
    print(
        f"{decks:,} decks ({accepted:,} accepted, {cards:,} cards, {per_deck:.0f} a deck)\n"
        f"  import {importing[0]:.0f} s, {importing[1]:.2f} GiB; "
        f"build {building[0]:.0f} s, {building[1]:.2f} GiB\n"
        f"  raw store {size(folder.raw / 'decks') / decks:.0f} B a deck, "
        f"database {size(folder.database) / 1e6:,.0f} MB, "
        f"parquet {size(folder.parquet) / 1e6:,.0f} MB"
    )
    return folder, importing[0] + building[0]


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
                f"decks with the cards ranked {ranks}: {len(answers[0]):,}; "
                f"bitsets {seconds[0] * 1000:.0f} ms, join {seconds[1] * 1000:.0f} ms, "
                f"{seconds[1] / seconds[0]:.1f}x"
            )


def a_year_of_nights(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as root:
        folder, decks = DataFolder(Path(root)), read_corpus(corpus, sys.exit, set())
        store = RawStore(folder)
        for _ in range(NIGHTS):
            store.add(islice(decks, DECKS_A_NIGHT))
            store.compact()
        per_deck = size(folder.raw) / store.current().height
    print(f"raw store after {NIGHTS} nights of {DECKS_A_NIGHT} decks: {per_deck:.0f} B a deck")


def main(scratch: Path, decks: int) -> None:
    small, large = (scratch / f"{count}.jsonl" for count in (decks // 10, decks))
    if not large.exists():
        write_corpus(large, load_parents(scratch), decks)
    with large.open("rb") as lines, small.open("wb") as first_lines:
        first_lines.writelines(islice(lines, decks // 10))

    _, small_seconds = import_and_build(small, decks // 10)
    folder, large_seconds = import_and_build(large, decks)
    print(f"ten times the decks took {large_seconds / small_seconds:.1f}x the time")
    started = time.perf_counter()
    verdict = "no rebuild" if is_current(folder) else "A REBUILD"
    print(
        f"with nothing new, refresh decides on {verdict} in {time.perf_counter() - started:.1f} s"
    )
    three_cards(folder)
    a_year_of_nights(small)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as default:
        main(Path((sys.argv[1:] or [default])[0]), int((sys.argv[2:] or [1_000_000])[0]))
