"""Times questions in one process, and prints the seconds as JSON. The decks come on standard input.

Each release runs this with its own Python, so it uses only what the user docs show.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import mean, median

import duckdb
import numpy as np

import decklore

RUNS = 7
TRIPLES = {"common": (1, 2, 3), "middling": (10, 30, 100), "rare": (20, 200, 2000)}
BY_BITSETS = "select deck_id from decks_with($cards, [])"
BY_JOIN = """
    select deck_id from deck_cards
    where card in (select unnest($cards))
    group by deck_id having count(*) = 3
"""
QUERIES = {
    "`played_with`": "from played_with(['Sol Ring', 'Skullclamp'])",
    "A commander's counts": "from edhrec_cards where commander = 'Meren of Clan Nel Toth'",
    "A card's counts": "from edhrec_cards where card = 'Skullclamp'",
    "A card's `influence`": "from influence where 'Sol Ring' in (card_a, card_b)",
}
EXAMPLES = ("staples", "signature_cards", "half_a_combo", "nearest_decks")


def timed(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def python(data, decks):
    """Return the mean time of each method over the decks, after one deck has loaded the models."""
    with decklore.open(data) as corpus:
        questions = {
            "advise": lambda ask, commanders, cards, budget: ask(commanders, cards, budget=budget),
            "brew": lambda ask, commanders, cards, budget: ask(*commanders, budget=budget),
            "mana": lambda ask, commanders, cards, budget: ask(commanders, cards, budget=budget),
            "commander": lambda ask, commanders, cards, budget: ask(*commanders),
        }
        for name in ("recommend", "check", "goldfish"):
            questions[name] = lambda ask, commanders, cards, budget: ask(commanders, cards)
        for name in ("card", "similar", "synergies", "played_with"):
            questions[name] = lambda ask, commanders, cards, budget: ask(next(iter(cards)))
        seconds = {}
        for name, question in questions.items():
            if ask := getattr(corpus, name, None):
                times = []
                for number, deck in enumerate(decks):
                    asked = deck["commanders"], deck["cards"], 100 if number % 2 else None
                    # A deck may have a card that is banned by now, or a commander with no data.
                    with suppress(decklore.InputError):
                        times.append(timed(question, ask, *asked))
                seconds[f"`{name}`"] = mean(times[1:])
    return {"A plan and a brew": seconds["`advise`"] + seconds["`brew`"], **seconds}


def sql(data, decks):
    """Return the median time of each query, on a connection that has been used before."""
    with duckdb.connect(Path(data, "decklore.duckdb"), read_only=True) as connection:

        def fetch(query, **parameters):
            return connection.execute(query, parameters).to_arrow_table()

        def seconds_of(query, **parameters):
            return median(timed(fetch, query, **parameters) for _ in range(RUNS))

        ranked = "select card from popularity group by card order by sum(decks) desc, card"
        names, seconds = fetch(ranked)["card"].to_pylist(), {}
        for label, ranks in TRIPLES.items():
            cards = [names[rank - 1] for rank in ranks]
            ways = {"by `decks_with`": BY_BITSETS, "by joining `deck_cards`": BY_JOIN}
            found = [np.sort(fetch(query, cards=cards)["deck_id"]) for query in ways.values()]
            np.testing.assert_array_equal(*found)
            for way, query in ways.items():
                seconds[f"Three {label} cards, {way}"] = seconds_of(query, cards=cards)
        examples = Path(decklore.__file__).with_name("sql") / "examples"
        queries = QUERIES | {f"`{n}.sql`": (examples / f"{n}.sql").read_text() for n in EXAMPLES}
        return seconds | {label: seconds_of(query) for label, query in queries.items()}


if __name__ == "__main__":
    through, data = sys.argv[1:]
    print(json.dumps({"Python": python, "SQL": sql}[through](data, json.load(sys.stdin))))
