"""Rows of a sparse 0/1 matrix as packed bits."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


def pack_rows(matrix: csr_array, leading_bits: int = 0) -> NDArray[np.uint8]:
    """Each row as whole bytes, first column in the highest bit, after `leading_bits` zeros."""
    height, width = matrix.shape[0], (leading_bits + matrix.shape[1] + 7) // 8
    packed = np.zeros(height * width, dtype=np.uint8)
    bits = matrix.indices + leading_bits
    row_starts = np.repeat(np.arange(height) * width, np.diff(matrix.indptr))
    # No bit is set twice, so adding is as good as or-ing, which numpy does far more slowly.
    np.add.at(packed, row_starts + (bits >> 3), (0x80 >> (bits & 7)).astype(np.uint8))
    return packed.reshape(height, width)
