"""Runs and measures the two programs, and prints their results side by side."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import NamedTuple

import psutil

_SAMPLE_SECONDS = 0.05
_SAMPLES_BETWEEN_SEARCHES = 20


class Cost(NamedTuple):
    seconds: float
    gibibytes: float | None = None
    """The largest sum of the resident memory of the command and its child processes."""


class Row(NamedTuple):
    through: str
    work: str
    costs: Sequence[Cost | None]
    """Ours, then the peer's. The peer's is None if it lacks the feature."""


@dataclass(frozen=True)
class Program:
    """A release of decklore, with a data folder of its own."""

    name: str
    python: str
    data: Path

    @property
    def environment(self) -> dict[str, str]:
        # The peer must not find this checkout's source.
        hidden = ("PREFECT", "DECKLORE") + (("PYTHONPATH",) if self.name == "peer" else ())
        return {key: text for key, text in os.environ.items() if not key.startswith(hidden)}

    def has(self, command: str) -> bool:
        asked = [self.python, "-m", "decklore", command, "--data", "none", "--help"]
        usage = subprocess.run(asked, capture_output=True, text=True, env=self.environment).stdout
        return f"decklore {command}" in usage.partition("\n")[0]

    @contextmanager
    def running(self, *arguments: object) -> Iterator[tuple[subprocess.Popen, list[int]]]:
        """Start a command. Yield its process, and the samples of its memory so far."""
        command = [self.python, "-m", "decklore", *map(str, arguments), "--data", self.data]
        samples, ended = [0], Event()
        with (
            TemporaryFile("w+") as errors,
            psutil.Popen(
                command, stdout=subprocess.PIPE, stderr=errors, text=True, env=self.environment
            ) as process,
        ):
            Thread(target=_sample, args=(process, samples, ended), daemon=True).start()
            try:
                yield process, samples
                process.communicate()
            finally:
                ended.set()
            if process.returncode:
                errors.seek(0)
                sys.exit(f"{command} failed with status {process.returncode}:\n{errors.read()}")

    def run(self, *arguments: object) -> Cost:
        started = time.perf_counter()
        with self.running(*arguments) as (_, samples):
            pass
        return Cost(time.perf_counter() - started, max(samples) / 2**30)


def _sample(process: psutil.Popen, samples: list[int], ended: Event) -> None:
    family = [process]
    while not ended.wait(_SAMPLE_SECONDS):
        with suppress(psutil.Error):
            # Searching for children takes enough time to disturb the command.
            if len(samples) % _SAMPLES_BETWEEN_SEARCHES == 0:
                family = [process, *process.children(recursive=True)]
            samples.append(sum(each.memory_info().rss for each in family if each.is_running()))


def in_turns(
    programs: Sequence[Program],
    runs: int,
    work: Callable[[Program], Cost],
    prepare: Callable[[int], object] = lambda number: None,
) -> list[Cost]:
    """Return each program's median time and largest memory. Taking turns evens out other load."""
    rounds = []
    for number in range(runs):
        prepare(number)
        rounds.append([work(program) for program in programs])
    return [
        Cost(median(cost.seconds for cost in costs), max(cost.gibibytes for cost in costs))
        for costs in zip(*rounds, strict=True)
    ]


class Table:
    """A table in Markdown, printed a row at a time."""

    def __init__(self) -> None:
        print("| Corpus | Through | Work | Seconds | Peer's | Times as fast | GiB | Peer's |")
        print("| --- | --- | --- | ---: | ---: | ---: | ---: | ---: |", flush=True)

    def add(self, corpus: str, row: Row) -> None:
        ours, peer = [*row.costs, None][:2]
        ratio = f"{peer.seconds / ours.seconds:.2f}" if peer else ""
        seconds = [f"{cost.seconds:.3g}" if cost else "" for cost in (ours, peer)]
        memory = [
            f"{cost.gibibytes:.2f}" if cost and cost.gibibytes else "" for cost in (ours, peer)
        ]
        cells = [corpus, row.through, row.work, *seconds, ratio, *memory]
        print(f"| {' | '.join(cells)} |", flush=True)
