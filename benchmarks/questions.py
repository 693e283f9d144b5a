"""Time each question on a built corpus, beside another decklore on a corpus of its own.

    python benchmarks/questions.py DATA [--peer OLD/bin/decklore --peer-data OLD_DATA]

Commands run in processes of their own, start-up included. The floor is Python with one DuckDB
query, and a ratio compares the times above it. Runs take turns, so that both meet the same load.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles

import decklore

DECK = Path(__file__).resolve().parents[1] / "data" / "examples" / "meren.csv"
QUESTIONS = {
    "check": ["check", DECK],
    "card": ["card", "Sol Ring"],
    "card --without": ["card", "Skullclamp", "--without", "Sol Ring"],
    "commander": ["commander", "Meren of Clan Nel Toth"],
    "advise": ["advise", DECK],
    "odds --deck": ["odds", "--deck", DECK, "type:land >= 3 by 3"],
}
FLOOR = "import duckdb, sys; duckdb.connect(sys.argv[1], True).sql('from partitions').fetchall()"
RECOMMENDED_DECKS = 100


def seconds(command, environment):
    """Run a command, and return its wall time and its CPU time."""
    started, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(f"{command} failed: {done.stderr}")
    wall = time.perf_counter() - started
    return wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def time_commands(options):
    runs = {"floor": ([sys.executable, "-c", FLOOR, options.data / "decklore.duckdb"], None)}
    # The peer must not find this checkout's source.
    apart = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    for label, question in QUESTIONS.items():
        runs[label] = [sys.executable, "-m", "decklore", *question, "--data", options.data], None
        if options.peer:
            runs[label, "peer"] = [options.peer, *question, "--data", options.peer_data], apart
    rounds = [{key: seconds(*run) for key, run in runs.items()} for _ in range(options.runs)]

    for place, clock in enumerate(("wall", "processor")):
        best = {key: 1000 * min(times[key][place] for times in rounds) for key in runs}
        floor = best["floor"]
        print(f"\nBest {clock} time of {options.runs}. Python and DuckDB alone: {floor:.0f} ms")
        for label in QUESTIONS:
            line = f"  {label:16}{best[label]:6.0f} ms"
            if peer := best.get((label, "peer")):
                above = best[label] - floor
                ratio = f"{(peer - floor) / above:.2f} ×" if above > 0 else "under the floor"
                line += f"   peer {peer:5.0f} ms   {ratio}"
            print(line)


def time_recommend(data):
    with decklore.open(data) as corpus:
        decks = corpus.sql(
            """
            select commander, list(card)
            from (from decks where format = ? order by hash(deck_id) limit ?)
            join deck_cards using (deck_id)
            group by deck_id, commander
            order by deck_id
            """,
            [corpus.default_format, RECOMMENDED_DECKS],
        )
        times = []
        for commander, cards in decks.rows():
            started = time.perf_counter()
            corpus.recommend([commander], cards)
            times.append(1000 * (time.perf_counter() - started))
    first, *loaded = times
    print(
        f"\ncorpus.recommend, once loaded: median {median(loaded):.0f} ms, "
        f"95th percentile {quantiles(loaded, n=20)[-1]:.0f} ms; first call {first:.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a data folder with real cards and a build")
    parser.add_argument("--peer", type=Path, help="the `decklore` command to compare with")
    parser.add_argument("--peer-data", type=Path, help="the same decks, built by the peer")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    if bool(options.peer) != bool(options.peer_data):
        parser.error("--peer and --peer-data go together")
    print(f"Data: the corpus in {options.data}, and the deck in {DECK}.")
    time_commands(options)
    time_recommend(options.data)


if __name__ == "__main__":
    main()
