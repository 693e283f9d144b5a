"""Runs a command once for each step at which it changes the disk, killing it at that step.

`python -m tests.store.killer TEMPLATE OUTPUT ARGUMENTS...` leaves OUTPUT/0, OUTPUT/1, ...: copies
of the data folder TEMPLATE as each `kill -9` left it. The last is of the run that finished.
Each run is a fork, which saves importing everything again.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from decklore.cli.main import run
from decklore.pipeline import run as pipeline
from decklore.store import raw
from decklore.store.publish import Staging

STEPS = [
    (os, "rename"),
    (shutil, "rmtree"),
    (pipeline, "add_partitions"),
    (Staging, "check"),
]


def die_at(fatal_step, batch_removals):
    counter = itertools.count()

    def fatally(function, counts=lambda *_: True):
        def step(*arguments, **options):
            if counts(*arguments) and next(counter) == fatal_step:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **options)

        return step

    for owner, name in STEPS:
        setattr(owner, name, fatally(getattr(owner, name)))
    # Of the many tables that are published alike, one stands for all.
    os.replace = fatally(
        os.replace,
        lambda path, _: Path(path).parent.name != "parquet" or Path(path).stem == "decks",
    )
    Path.unlink = fatally(Path.unlink, lambda path: path.stem in batch_removals)


def main(template, output, *arguments):
    raw.BATCH_DECKS = 4
    for fatal_step in itertools.count():
        folder = shutil.copytree(template, Path(output, str(fatal_step)))
        if not (child := os.fork()):
            die_at(fatal_step, batch_removals=("000000001", "000000005"))
            os._exit(run([*arguments, "--data", str(folder)]))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != -signal.SIGKILL:
            sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
