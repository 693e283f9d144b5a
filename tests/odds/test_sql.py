"""The SQL macros and `deck_odds` against the exact engine."""

from itertools import product

import duckdb
import pytest

from decklore.odds import Game, distribution, probability
from decklore.resources import scripts


@pytest.fixture
def database():
    with duckdb.connect(config={"threads": 1}) as connection:
        for name, script in scripts("macros").items():
            if name.startswith("hypergeom"):
                connection.execute(script)
        yield connection


MACROS = """
    select
        hypergeom(hits, deck_size, copies, draws),
        hypergeom_at_least(hits, deck_size, copies, draws),
        hypergeom_at_most(hits, deck_size, copies, draws)
    from (select unnest($hits) as hits, $size as deck_size, $copies as copies, $draws as draws)
    order by hits
"""


@pytest.mark.parametrize(
    ("size", "copies", "draws"),
    [(99, 36, 10), (60, 4, 7), (12, 9, 8), (5, 0, 2), (5, 5, 5), (5, 2, 0)],
)
def test_macros_equal_the_exact_engine(database, size, copies, draws):
    exact = distribution("a in hand", {"a": copies}, Game(size=size, hand=draws)).chances
    chances = [0, *(chance.probability for chance in exact), 0]
    sizes = {"size": size, "copies": copies, "draws": draws}
    rows = database.execute(MACROS, {"hits": list(range(-1, len(exact) + 1)), **sizes}).fetchall()
    expected = [(chances[n], sum(chances[n:]), sum(chances[: n + 1])) for n in range(len(chances))]
    assert rows == [pytest.approx(row, rel=1e-11, abs=0) for row in expected]
    assert rows[0][1] == rows[-1][2] == 1


@pytest.mark.parametrize(
    "arguments",
    ["1, 10, 11, 2", "1, 10, 2, 11", "1, 10, -1, 2", "null, 10, 2, 2", "1, 10, null, 2"],
)
def test_impossible_or_unknown_sizes_give_null(database, arguments):
    calls = (f"hypergeom{suffix}({arguments})" for suffix in ("", "_at_least", "_at_most"))
    assert database.sql(f"select {', '.join(calls)}").fetchall() == [(None, None, None)]


def test_deck_odds_equal_the_exact_engine(database):
    database.execute("create schema internal;" + scripts("internal")["deck_shapes"])
    expected = []
    for deck_id, (format, lands, (size, cost, turn)) in enumerate(
        product(["commander", "duel"], [0, 36], [(99, 5, 5), (98, 3, 2), (99, 0, 1)])
    ):
        shape = [deck_id, size, lands, cost, turn, format == "duel"]
        database.execute("insert into internal.deck_shapes values (?, ?, ?, ?, ?, ?)", shape)
        game = Game(size=size, first_draw=format != "duel")
        queries = ["land = 2..5 in hand", *(f"land >= {n} by {n}" for n in (2, 3, 4, 5, turn))]
        chances = [probability(query, {"land": lands}, game).probability for query in queries]
        expected.append(pytest.approx((deck_id, size, lands, cost, *chances), abs=1e-12))
    database.execute(scripts("models")["deck_odds"])
    assert database.sql("from deck_odds").fetchall() == expected
