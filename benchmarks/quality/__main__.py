"""How good the answers are, beside simpler methods, on the decks and downloads of a data folder.

python -m benchmarks.quality --data DIR [--part recommend] [--format commander] [--tuning]
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.quality import commanders, recommend, substitutes, synergies
from benchmarks.quality.common import Data
from decklore.errors import InputError
from decklore.pipeline.accept.accepted import accept_decks
from decklore.pipeline.stages.downloads import load_downloads
from decklore.store.folder import DataFolder

FORMATS = ("commander", "cedh", "duel")
PARTS = {
    "recommend": recommend,
    "commanders": commanders,
    "synergies": synergies,
    "substitutes": substitutes,
}


def better_pairs(path, catalog):
    """Read pairs of a better and a worse card as ids, skipping those with an unknown name."""
    names = pl.read_csv(path, separator="\t", quote_char=None).rows() if path else []
    pairs = [(catalog.find(better), catalog.find(worse)) for better, worse, *_ in names]
    return np.array([(a.card_id, b.card_id) for a, b in pairs if a and b], int).reshape(-1, 2)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("data"), help="a data folder")
    parser.add_argument("--part", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--format", nargs="+", choices=FORMATS, default=FORMATS)
    parser.add_argument("--tuning", action="store_true", help="the half to choose settings on")
    parser.add_argument(
        "--better",
        type=Path,
        help="tab-separated, with a header: a card, and one that it is strictly better than",
    )
    options = parser.parse_args()
    folder = DataFolder(options.data)
    try:
        accepted = accept_decks(folder)
        pairs = better_pairs(options.better, accepted.catalog)
    except (InputError, OSError) as error:
        parser.error(str(error))
    data = Data(
        accepted, load_downloads(folder, accepted.catalog), options.format, options.tuning, pairs
    )

    print(
        f"Data: {accepted.decks.height:,} decks and {data.edhrec.rows.height:,} commanders' counts "
        f"in {options.data}, judged on the {'tuning' if options.tuning else 'held-out'} half.\n"
    )
    print("| Measure | Cases | Baselines | decklore (95% interval) | Lead over the best |")
    print("| --- | ---: | --- | --- | --- |")
    with threadpool_limits(1, "blas"):
        for part in options.part:
            for measure in PARTS[part].measures(data):
                if line := measure.line():
                    print(line, flush=True)


if __name__ == "__main__":
    main()
