"""How good the answers are, beside their baselines, on the real decks and labels in ../shared.

python -m benchmarks.quality [--data DIR] [--corpus casual] [--part recommend]
"""

import argparse
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.quality import recommend, substitutes, synergies
from benchmarks.quality.common import SHARED, Corpus
from decklore.decks.record import PRECON_SOURCE
from decklore.importing import import_paths
from decklore.pipeline.accepted import accept_decks
from decklore.store.folder import DataFolder

FORMATS = {"casual": "commander", "cedh": "cedh", "duel": "duel"}
PARTS = {"synergies": synergies, "substitutes": substitutes, "recommend": recommend}


def real_decks(data):
    if data:
        return accept_decks(DataFolder(data))
    with TemporaryDirectory() as root:
        folder = DataFolder(Path(root))
        patterns = ("cards/*.json.xz", "cards/*.tsv", "decks/*.jsonl.gz")
        import_paths(folder, [path for each in patterns for path in sorted(SHARED.glob(each))])
        return accept_decks(folder)


def print_rows(name, rows):
    """One line for each measure, with the methods side by side."""
    for key, same in groupby(rows, lambda row: (row.capability, row.measure, row.cases)):
        values = {row.method: f"{row.value:.3f}" for row in same}
        ours = values.pop("decklore")
        baselines = ", ".join(f"{method} {value}" for method, value in values.items())
        print("|", " | ".join(map(str, (name, *key, baselines, ours))), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, help="a data folder that already holds those decks")
    parser.add_argument("--corpus", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--part", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    if not SHARED.is_dir():
        parser.error(f"the decks and labels are missing: there is no folder {SHARED}")

    accepted = real_decks(options.data)
    print("| Corpus | Capability | Measure | Cases | Baselines | decklore |")
    print("| --- | --- | --- | ---: | --- | ---: |")
    for name in options.corpus:
        decks = accepted.by_format()[FORMATS[name]]
        players = decks.take(np.flatnonzero(decks.decks["source"] != PRECON_SOURCE))
        corpus = Corpus(name, FORMATS[name], players, accepted.cards)
        for part in options.part:
            print_rows(name, PARTS[part].rows(corpus))


if __name__ == "__main__":
    main()
