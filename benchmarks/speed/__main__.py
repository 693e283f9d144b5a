"""Time every feature as users run it, beside an earlier release, and print one table.

    python -m benchmarks.speed SCRATCH --peer OLD_ENVIRONMENT/bin/python
    python -m benchmarks.speed SCRATCH --corpora 5000000 --only first sql

`small` is the shared downloads alone. `real` is those at the real size, with the shared decks. A
number is that many crossed decks with the shared downloads: a million need about 10 GB of disk.
Each part works on the data folders that `first` has left in SCRATCH. All requests go to loopback.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.crossed import announce_data
from benchmarks.speed import asking, refreshing
from benchmarks.speed.corpus import TimedCorpus
from benchmarks.speed.timing import Program, Table

PARTS = {
    "first": refreshing.first_run,
    "nights": refreshing.nights,
    "model": refreshing.edited_model,
    "commands": asking.commands,
    "python": asking.python,
    "sql": asking.sql,
    "site": asking.site,
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--peer", help="the Python of an environment that has another release")
    parser.add_argument("--corpora", nargs="+", default=["small", "real", "1000000"])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--runs", type=int, default=3, help="of each night and each command")
    options = parser.parse_args()
    announce_data(invented=False)
    table = Table()
    for name in options.corpora:
        scratch = options.scratch.resolve()
        pythons = {"ours": sys.executable, "peer": options.peer}
        programs = [
            Program(who, python, scratch / name / who) for who, python in pythons.items() if python
        ]
        corpus = TimedCorpus(name, scratch, programs, options.runs)
        for part in filter(options.only.__contains__, PARTS):
            for row in PARTS[part](corpus):
                table.add(name, row)


if __name__ == "__main__":
    main()
