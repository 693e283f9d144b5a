import pytest

from tests.sql.schema_page import CHECKOUT

EXAMPLES = sorted((CHECKOUT / "sql" / "examples").glob("*.sql"))


@pytest.fixture
def answer(cli, built):
    return lambda name: cli("sql", EXAMPLES[0].with_stem(name), "--json", "--data", built).json


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_each_example_has_an_answer_and_a_line_in_the_docs(answer, example):
    assert answer(example.stem)
    assert f"`{example.name}`" in (CHECKOUT / "docs" / "sql.md").read_text(encoding="utf-8")


def test_examples_find_what_was_planted(answer, world):
    best = answer("strongest_pairs")[0]
    assert (best["card_a"], best["card_b"]) in world.combos()
    assert world.banned in {row["card"] for row in answer("banned_cards")}
    assert sum(row["stored"] for row in answer("losses_by_source")) == 1800
