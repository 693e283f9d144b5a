"""Pack the rows of a sparse 0/1 matrix into bits, and count pairs of cards with them."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_PAIRS_AT_ONCE = 256


def pack_rows(matrix: csr_array, leading_bits: int = 0) -> NDArray[np.uint8]:
    """Pack each row into bytes: `leading_bits` zeros, then the columns, highest bit first."""
    bits = matrix.indices + leading_bits
    values = np.right_shift(np.uint8(0x80), bits.astype(np.uint8) & 7)
    shape = matrix.shape[0], (leading_bits + matrix.shape[1] + 7) // 8
    # scipy adds up the entries that share a byte, and no bit is set twice.
    packed: NDArray[np.uint8] = csr_array((values, bits >> 3, matrix.indptr), shape).toarray()
    return packed


def pair_counts(plays: csr_array, pairs: NDArray[np.int64]) -> NDArray[np.int64]:
    """Count, for each row of two card ids in `pairs`, the decks that hold both cards."""
    is_paired = np.zeros(plays.shape[1], np.bool_)
    is_paired[pairs] = True
    places = (is_paired.cumsum() - 1)[pairs]
    holders = plays.T.tocsr()[is_paired]
    words = pack_rows(holders, leading_bits=-plays.shape[0] % 64).view(np.uint64)
    counts = np.zeros(len(pairs), np.int64)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        first, second = places[start : start + _PAIRS_AT_ONCE].T
        both = words[first]
        both &= words[second]
        counts[start : start + _PAIRS_AT_ONCE] = np.bitwise_count(both).sum(axis=1, dtype=np.uint32)
    return counts
