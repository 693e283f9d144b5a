"""Times the questions, as commands from a cold start, in Python, in SQL and on the site."""

import json
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import httpx

from benchmarks.speed.corpus import TimedCorpus
from benchmarks.speed.timing import Cost, Program, Row, in_turns

_DECK = Path(__file__).resolve().parents[2] / "data" / "examples" / "meren.csv"
_COMMANDER = "Meren of Clan Nel Toth"
_COMMANDS = {
    "check": [_DECK],
    "odds": ["--deck", _DECK, "type:land >= 3 by 3"],
    "card": ["Sol Ring"],
    "card --without": ["Sol Ring", "Skullclamp"],
    "commander": [_COMMANDER],
    "commanders --with": ["Skullclamp"],
    "advise": [_DECK],
    "brew": [_COMMANDER],
    "mana": [_DECK],
    "goldfish": [_DECK],
    "themes": [],
    "theme": ["landfall"],
    "compare --split": ["2024-09-23"],
    "changes": [],
    "status": [],
    "sql": ["select commander, card from edhrec_cards order by synergy desc limit 5"],
    "graph --identity": ["B"],
    "graph": [],
}
_PAGES = ("commander/commanders.html", "commander/B.html", "commander/WUBRG.html", "card.html")


def commands(corpus: TimedCorpus) -> Iterator[Row]:
    for label, arguments in _COMMANDS.items():
        words = [*label.split(), *arguments]
        programs = [program for program in corpus.programs if program.has(words[0])]
        costs = in_turns(programs, corpus.runs, lambda program, words=words: program.run(*words))
        yield Row("command", f"`{label}`", costs)


def python(corpus: TimedCorpus) -> Iterator[Row]:
    yield from _in_process(corpus, "Python")


def sql(corpus: TimedCorpus) -> Iterator[Row]:
    yield from _in_process(corpus, "SQL")


def _in_process(corpus: TimedCorpus, through: str) -> Iterator[Row]:
    def timings(program: Program) -> dict[str, float]:
        script = [program.python, "-P", Path(__file__).with_name("in_process.py")]
        finished = subprocess.run(
            [*script, through, program.data],
            input=json.dumps(corpus.asked_decks),
            capture_output=True,
            text=True,
            env=program.environment,
        )
        if finished.returncode:
            sys.exit(finished.stderr)
        return json.loads(finished.stdout)

    yield from _rows(through, list(map(timings, corpus.programs)))


def site(corpus: TimedCorpus) -> Iterator[Row]:
    yield from _rows("site", [_visit(program, corpus.asked_decks) for program in corpus.programs])


def _visit(program: Program, decks: list[dict]) -> dict[str, float]:
    """Open some pages of `serve`, and then give it each deck and change that deck's budget."""
    seconds, started = defaultdict(list), time.perf_counter()

    def done(work: str, reply: httpx.Response) -> None:
        nonlocal started
        reply.raise_for_status()
        seconds[work].append(time.perf_counter() - started)
        started = time.perf_counter()

    with program.running("serve", "--port", 0) as (server, _):
        try:
            address = httpx.URL(server.stdout.readline().strip())
            with httpx.Client(timeout=300, trust_env=False) as client:
                done("`serve`'s start and its overview", client.get(address.join("/index.html")))
                for path in _PAGES:
                    done("Another page", client.get(address.join(f"/{path}")))
                done("The first deck", client.post(address, files={"file": _DECK.read_bytes()}))
                for deck in decks:
                    for budget in ("", "50"):
                        form = {"text": deck["text"], "budget": budget}
                        done("A click on the deck page", client.post(address, data=form))
        finally:
            server.send_signal(signal.SIGINT)
    return {work: mean(times) for work, times in seconds.items()}


def _rows(through: str, timings: list[dict[str, float]]) -> Iterator[Row]:
    for work in timings[0]:
        yield Row(through, work, [Cost(each[work]) if work in each else None for each in timings])
