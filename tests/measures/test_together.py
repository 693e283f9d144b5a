import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.measures.together import count_together


def assert_equals_the_product(x, others):
    played = np.flatnonzero(x.any(axis=0))
    counted = count_together(csr_array(x.astype(np.uint8)), played, np.array(others, np.int64))
    np.testing.assert_array_equal(counted, x[:, played].T.astype(float) @ x[:, others])


@given(
    decks=st.integers(0, 1100),
    chances=st.lists(st.sampled_from([0, 0.01, 0.3, 0.9, 1]), min_size=1, max_size=40),
    rng=st.integers(0, 99).map(np.random.default_rng),
)
def test_counts_equal_the_dense_product(decks, chances, rng):
    x = rng.random((decks, len(chances))) < chances
    others = rng.permutation(len(chances))[: rng.integers(len(chances) + 1)]
    assert_equals_the_product(x, others)


@pytest.mark.parametrize("decks", [254, 255, 256, 510, 511, 2**16, 2**16 + 1])
def test_no_count_overflows_its_byte_or_word(decks):
    # The last card is in a run of decks that starts in the middle of a tally.
    x = np.c_[np.ones((decks, 3), bool), np.zeros(decks, bool), np.arange(decks) >= 254]
    assert_equals_the_product(x, [0, 3, 1, 2, 4])


def test_hundreds_of_other_cards_in_a_deck_spill_into_no_count():
    assert_equals_the_product(np.ones((300, 600), bool), range(15))
