"""The inputs of one corpus: its decks, and publishers on loopback that bring out new files."""

import gzip
import hashlib
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import polars as pl

from benchmarks.crossed import SHARED, load_parents, real_decks, write_corpus
from benchmarks.speed.timing import Program

DECKS_A_NIGHT = 100

_DOWNLOADS = SHARED / "downloads"
_MTGJSON = Path("mtgjson.com/api/v5/parquet")
_ASKED_DECKS = 20


@dataclass
class TimedCorpus:
    name: str
    scratch: Path
    programs: list[Program]
    runs: int

    @property
    def is_crossed(self) -> bool:
        return self.name.isdigit()

    def deck_files(self) -> list[Path]:
        if self.is_crossed:
            return [self.crossed(int(self.name), seed=0)]
        return real_decks() if self.name == "real" else []

    def crossed(self, decks: int, seed: int) -> Path:
        path = self.scratch / f"{decks}-{seed}.jsonl"
        if not path.exists():
            parents = load_parents(self.scratch, invented=False)
            write_corpus(path.with_suffix(".part"), parents, decks, seed)
            path.with_suffix(".part").rename(path)
        return path

    @cached_property
    def asked_decks(self) -> list[dict]:
        """Some real casual decks to ask about, each with its `commanders`, `cards` and `text`."""
        with gzip.open(SHARED / "decks" / "moxfield_casual.jsonl.gz", "rt") as lines:
            decks = [deck for deck in map(json.loads, lines) if sum(deck["cards"].values()) == 99]
        chosen = Random(0).sample(decks, _ASKED_DECKS)
        for deck in chosen:
            cards = "".join(f"{copies} {name}\n" for name, copies in deck["cards"].items())
            deck["text"] = f"Commander\n1 {deck['commanders'][0]}\n\nDeck\n{cards}"
        return chosen

    @property
    def _hosts(self) -> Path:
        return self.scratch / self.name / "hosts"

    def start_afresh(self) -> None:
        shutil.rmtree(self.scratch / self.name, ignore_errors=True)
        (self.scratch / self.name).mkdir(parents=True)
        if self.name != "real":
            shutil.copytree(_DOWNLOADS, self._hosts, copy_function=shutil.copyfile)
            return
        if not (full := self.scratch / "full-size").exists():
            padding = [sys.executable, _DOWNLOADS / "full-size", full]
            subprocess.run(padding, check=True, capture_output=True)
        shutil.copytree(full, self._hosts)

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Serve the publishers' files, and point each program's data folder at them."""
        with ExitStack() as stack:
            for program in self.programs:
                serve = [sys.executable, _DOWNLOADS / "serve", program.data, "--root", self._hosts]
                server = stack.enter_context(subprocess.Popen(serve, stdout=subprocess.PIPE))
                stack.callback(server.terminate)
                # Until it is ready, the folder's settings do not point at loopback.
                if server.stdout.readline().strip() != b"ready":
                    sys.exit("The downloads could not be served.")
            yield

    def bring_a_night(self, *, new_card_list: bool) -> None:
        """Move half of the prices, and import a hundred decks into each program's folder."""
        count = self.scratch / self.name / "nights"
        night = int(count.read_text()) + 1 if count.exists() else 1
        count.write_text(str(night))
        is_moving = pl.col("uuid").hash(night) % 2 == 0
        self._publish("AllPricesToday", price=(pl.col("price") * (1 + is_moving / 20)).round(2))
        if new_card_list:
            self._publish("meta")
        for program in self.programs:
            program.run("import", self.crossed(DECKS_A_NIGHT, seed=night))

    def _publish(self, name: str, **columns: pl.Expr) -> None:
        """Bring out the next day's issue of one of MTGJSON's files."""
        path = self._hosts / _MTGJSON / f"{name}.parquet"
        rows = pl.read_parquet(path.read_bytes())
        tomorrow = pl.col("date").cast(pl.String).str.to_date() + pl.duration(days=1)
        rows.with_columns(tomorrow.cast(rows.schema["date"]), **columns).write_parquet(path)
        path.with_suffix(".parquet.sha256").write_text(
            hashlib.sha256(path.read_bytes()).hexdigest()
        )
