"""Crawl a rate-limited loopback site: once with faults and kills, once without.

Everything is judged from the site's own log and from the raw store.
Run as `python benchmarks/crawl.py [DECKS [SECONDS_BETWEEN_REQUESTS]]`; it takes about ten minutes.
"""

import random
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from email.utils import formatdate
from itertools import cycle, pairwise
from pathlib import Path

from decklore.crawl.session import DECKS_PER_FLUSH
from decklore.demo.site import DemoReply, DemoSite
from decklore.demo.world import World
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore, read_batch

FAULTS = ("429", "5xx", "reset", "truncated", "slow", "429 by date", "cut page", "time-out")
TIMEOUT = 1.0


class FaultySite(DemoSite):
    """Spoils a share of its responses, each kind of fault in turn."""

    def __init__(self, world, interval, share, seed):
        super().__init__(world, interval=interval)
        self.faults = Counter()
        self.holds = {}
        """The seconds that each response asked the crawler to wait, by its place in the log."""
        self._share, self._random, self._kinds = share, random.Random(seed), cycle(FAULTS)

    def answer(self, target):
        reply = super().answer(target)
        if reply.status != 200 or self._random.random() >= self._share:
            return reply
        fault = next(self._kinds)
        self.faults[fault] += 1
        if fault.startswith("429"):
            self.holds[len(self.log)] = 1
            wait = formatdate(time.time() + 2, usegmt=True) if "date" in fault else "1"
            return DemoReply(429, b"Slow down.", headers={"Retry-After": wait})
        if fault == "5xx":
            return DemoReply(self._random.choice([500, 502, 503]), b"Sorry.")
        if fault == "cut page" and target != "/robots.txt":
            return DemoReply(200, reply.body[: -self._random.randrange(30, 300)])
        return DemoReply(200, reply.body, reply.content_type, {"X-Fault": fault})

    def send(self, connection, reply):
        fault = reply.headers.get("X-Fault")
        time.sleep({"slow": TIMEOUT / 3, "time-out": TIMEOUT * 1.2}.get(fault, 0))
        connection.close_connection = fault in ("reset", "truncated")
        if fault == "reset":
            linger = struct.pack("ii", 1, 0)
            connection.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
            connection.connection.close()
        elif fault == "truncated":
            whole = {"Content-Length": str(len(reply.body))}
            super().send(
                connection, DemoReply(200, reply.body[: len(reply.body) // 2], headers=whole)
            )
        else:
            super().send(connection, reply)


@dataclass
class Trial:
    status: int
    kills: int
    requests: int
    faults: Counter
    right: int
    """The number of decks stored with the cards and commanders that the site holds."""
    rows: int
    most_refetched: int
    """The most decks that had been asked for, but not stored, at a kill."""
    too_soon: int
    rate_used: float


def trial(folder, decks, interval, *, share=0.0, kills=0, seed=0):
    site, chance = FaultySite(World(decks), interval, share, seed), random.Random(seed)
    # The crawler's own pace is faster than allowed, so that it must learn it from robots.txt.
    settings = f"[sources.tappedout]\npace = {interval / 2}\ntimeout = {TIMEOUT}\nminutes = 600\n"
    (folder / "decklore.toml").write_text(settings)
    killed = lost = 0
    with site.serving() as url:
        command = [sys.executable, "-m", "decklore", "crawl", "tappedout"]
        command += ["--base-url", url, "--data", str(folder)]
        for number in range(1, kills + 1):
            moment = decks * (number + chance.uniform(-0.3, 0.3)) / (kills + 1)
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as crawler:
                while len(site.log) < moment and crawler.poll() is None:
                    time.sleep(interval / 10)
                time.sleep(chance.uniform(0, interval))
                crawler.kill()
            killed += crawler.returncode not in (0, 1, 2)
            asked = {visit.target.split("/")[2] for visit in site.log if is_deck(visit)}
            lost = max(lost, len(asked - set(RawStore(DataFolder(folder)).stored("tappedout"))))
        status = subprocess.run(command, capture_output=True).returncode

    batches = RawStore(DataFolder(folder)).batches()
    rows = [row for path in batches for row in read_batch(path).to_pylist()]
    right = {row["source_id"] for row in rows if matches(row, site.decks[row["source_id"]])}
    gaps = [later.time - earlier.time for earlier, later in pairwise(site.log)]
    return Trial(
        status=status,
        kills=killed,
        requests=len(site.log),
        faults=site.faults,
        right=len(right),
        rows=len(rows),
        most_refetched=lost,
        too_soon=sum(gap < max(interval, site.holds.get(at, 0)) for at, gap in enumerate(gaps)),
        rate_used=interval * len(gaps) / sum(gaps),
    )


def is_deck(visit):
    return visit.target.startswith("/mtg-decks/") and "/search/" not in visit.target


def matches(row, deck):
    cards = dict(zip(row["cards"], row["quantities"], strict=True))
    return (row["commanders"], cards) == (deck.commanders, deck.cards)


def main(decks=2_000, interval=0.1):
    decks, interval = int(decks), float(interval)
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        rough = trial(Path(first), decks, interval, share=0.1, kills=5)
        smooth = trial(Path(second), decks, interval)
    print(f"Data: {decks:,} invented decks on loopback, one request allowed every {interval} s\n")
    print(f"{'':42}{'faults, kills':>14}{'no faults':>12}")
    for label, measure in {
        "requests": lambda one: one.requests,
        "faults injected": lambda one: one.faults.total(),
        "kills (SIGKILL)": lambda one: one.kills,
        "decks stored, with the right cards": lambda one: one.right,
        "rows in the raw store": lambda one: one.rows,
        "most decks to refetch after a kill": lambda one: one.most_refetched,
        "requests sooner than allowed": lambda one: one.too_soon,
        "share of the allowed rate used": lambda one: f"{one.rate_used:.1%}",
        "exit status of the last run": lambda one: one.status,
    }.items():
        print(f"{label:42}{measure(rough):>14}{measure(smooth):>12}")
    print("\nFaults:", ", ".join(f"{count} {kind}" for kind, count in rough.faults.items()))
    whole = all(one.right == one.rows == decks and not one.too_soon for one in (rough, smooth))
    resumed = rough.kills == 5 and rough.most_refetched <= DECKS_PER_FLUSH
    return 0 if whole and resumed and smooth.rate_used >= 0.9 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
