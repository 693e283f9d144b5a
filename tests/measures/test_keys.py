import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from decklore.measures.keys import is_repeated, key_order

words = st.text("aBé1", max_size=2)


@given(st.lists(st.tuples(words, words, words), unique=True))
def test_the_key_order_is_that_of_a_plain_sort(keys):
    columns = dict.fromkeys(["format", "source", "source_id"], pl.String)
    decks = pl.DataFrame(keys, columns, orient="row")
    assert decks[key_order(decks, "format")].rows() == sorted(keys)


@given(st.lists(st.none() | st.integers(0, 9)))
def test_repeated_numbers_are_those_that_occur_twice_and_nulls_are_not(numbers):
    found = is_repeated(pl.Series(numbers, dtype=pl.UInt64))
    assert found.to_list() == [n is not None and numbers.count(n) > 1 for n in numbers]
