"""Time each question on a built corpus: `python benchmarks/questions.py DATA_FOLDER`.

Commands run in processes of their own, start-up included, beside a bare DuckDB query as the floor.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import decklore

RUNS = 5
RECOMMENDED_DECKS = 100
COMMAND_TARGET, RECOMMEND_TARGET = 1.5, 0.05


def sample_decks(corpus, format):
    """Complete decks first, so that `advise` has all its work to do."""
    return corpus.sql(
        """
        with sampled as (
            from decks where format = ? order by has_quantities desc, hash(deck_id) limit ?
        )
        select commander, list(card), list(coalesce(quantity, 1))
        from sampled join deck_cards using (deck_id)
        group by deck_id, commander
        order by deck_id
        """,
        [format, RECOMMENDED_DECKS],
    ).rows()


def time_process(label, arguments):
    walls, cpus = [], []
    for _ in range(RUNS):
        before, started = os.times(), time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
        after = os.times()
        walls.append(time.perf_counter() - started)
        cpus.append(sum(after[2:4]) - sum(before[2:4]))
    print(f"  {label:<26} {median(walls):5.2f} s  (CPU {median(cpus):.2f} s)")


def time_commands(corpus, data, format, deck_file):
    leader, card, other = corpus.sql(
        """
        select
            (select mode(commander) from decks where format = $format),
            (select arg_max(card, decks) from card_shares where format = $format),
            (select arg_max(card, decks, 9)[9] from card_shares where format = $format)
        """,
        {"format": format},
    ).row(0)
    commander, cards, copies = sample_decks(corpus, format)[0]
    deck_file.write_text("".join(map("{} {}\n".format, copies, cards)), encoding="utf-8")
    for label, command in {
        "card": ["card", card],
        "card --without": ["card", card, "--without", other],
        "commander": ["commander", leader],
        "advise": ["advise", deck_file, "--commander", commander],
        "advise --owned --bracket": [
            *("advise", "--commander", leader, "--owned", deck_file, "--bracket", 3)
        ],
    }.items():
        time_process(label, ["-m", "decklore", *command, "--format", format, "--data", data])


def time_recommend(corpus, format):
    seconds = []
    for commander, cards, _ in sample_decks(corpus, format):
        started = time.perf_counter()
        corpus.recommend([commander], cards, format=format)
        seconds.append(time.perf_counter() - started)
    first, *loaded = (1000 * second for second in seconds)
    print(
        f"  {'recommend, once loaded':<26} {median(loaded):5.0f} ms "
        f"(95th percentile {quantiles(loaded, n=20)[-1]:.0f} ms; first call {first:.0f} ms)"
    )


def main(data):
    print(
        f"Medians. Targets: {COMMAND_TARGET} s a command, {1000 * RECOMMEND_TARGET:.0f} ms a call."
    )
    query = (
        "import duckdb, sys; duckdb.connect(sys.argv[1], True).sql('from partitions').fetchall()"
    )
    time_process("Python and DuckDB alone", ["-c", query, data / "decklore.duckdb"])
    with decklore.open(data) as corpus, TemporaryDirectory() as scratch:
        counts = corpus.sql("select format, count(*) from decks group by format order by format")
        for format, decks in counts.rows():
            print(f"{format}, {decks:,} decks")
            time_commands(corpus, data, format, Path(scratch) / "deck.txt")
            time_recommend(corpus, format)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else os.environ.get("DECKLORE_DATA", "data")))
