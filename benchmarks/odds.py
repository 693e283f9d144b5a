"""Exact draw probabilities: decklore beside icepool, with equal answers, and the whole command.

Each time is the best of several runs in one process, with nothing remembered of the query between
runs. The peer gets the smallest state that each query allows: only the tests still undecided.
"""

import subprocess
import sys
import time
from fractions import Fraction
from functools import partial
from itertools import pairwise

import icepool

from decklore import odds

SIZE, HAND, RUNS = 99, 7, 7
GROUPS = {
    "land": 36, "ramp": 10, "draw": 10, "removal": 8, "tutor": 4,
    "combo": 3, "wipe": 4, "counter": 6, "recursion": 5, "threat": 7,
}  # fmt: skip
NEEDS = dict.fromkeys(GROUPS, 1) | {"land": 3}
DEADLINES = (3, 5, 7)


def alternatives(groups, pairs):
    """Return a query's alternatives of (group, need, turn) tests: all of them, or any one pair."""
    tests = [(name, NEEDS[name], DEADLINES[i % 3]) for i, name in enumerate(list(GROUPS)[:groups])]
    return [tests[i : i + 2] for i in range(0, groups, 2)] if pairs else [tests]


def with_decklore(options):
    query = " or ".join(
        " and ".join(f"{name} >= {need} by {turn}" for name, need, turn in tests)
        for tests in options
    )
    return odds.probability(query, GROUPS).fraction


class AnyOption(icepool.MultisetEvaluator):
    """Outcomes number the tests in order. The state is (an option held, this one holds so far)."""

    def __init__(self, tests):
        self.tests = tests

    def initial_state(self, order, outcomes, *sizes):
        if order != icepool.Order.Ascending:
            raise icepool.UnsupportedOrder
        return False, True

    def next_state(self, state, order, outcome, counts):
        won, holding = state
        if won or outcome == len(self.tests):
            return state
        need, hands, is_last = self.tests[outcome]
        holding = holding and sum(counts[:hands]) >= need
        return (holding, True) if is_last else (False, holding)

    def final_outcome(self, state, order, outcomes, *sizes):
        return state[0]


def with_icepool(options):
    copies = [GROUPS[name] for tests in options for name, _, _ in tests]
    tests = [
        (need, DEADLINES.index(turn) + 1, (name, need, turn) == tests[-1])
        for tests in options
        for name, need, turn in tests
    ]
    deck = icepool.Deck(dict(enumerate([*copies, SIZE - sum(copies)])))
    hands = [later - earlier for earlier, later in pairwise([-HAND, *DEADLINES])]
    die = AnyOption(tests).evaluate(deck.deal(hands))
    return Fraction(die.quantity(True), die.denominator())


def best_time(work, clock=time.process_time):
    times = []
    for _ in range(RUNS):
        start = clock()
        result = work()
        times.append(clock() - start)
    return result, min(times)


def main():
    print("Data: fixed queries on groups of a 99-card library. No corpus is used.")
    print(f"{'query':28}{'decklore':>11}{'icepool':>11}{'ratio':>8}")
    for groups in (3, 4, 5, 6, 10):
        for pairs in (False, True):
            options = alternatives(groups, pairs)
            ours, our_time = best_time(partial(with_decklore, options))
            theirs, their_time = best_time(partial(with_icepool, options))
            if ours != theirs:
                sys.exit(f"The answers differ for {options}: {ours} and {theirs}")
            name = f"{groups} groups, {'any pair' if pairs else 'all'}"
            print(
                f"{name:28}{our_time * 1000:8.1f} ms{their_time * 1000:8.1f} ms"
                f"{their_time / our_time:7.0f}x"
            )
    command = [sys.executable, "-m", "decklore", "odds", "-g", "land=36", "-g", "ramp=10"]
    run = partial(subprocess.run, check=True, capture_output=True)
    _, seconds = best_time(partial(run, [*command, "land >= 3 by 3 and ramp by 2"]), time.monotonic)
    print(f"\nThe command, start-up included: {seconds:.2f} s")


if __name__ == "__main__":
    main()
