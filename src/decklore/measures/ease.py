"""Count pairs of cards and invert the counts, as EASE and partial correlation both need.

EASE: Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019.
"""

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from decklore.measures.matrix import Float32Array, Float64Array, Ints, count_cards

_ROWS_AT_ONCE = 512
_DECKS_AT_ONCE = 10_000


def most_played(counts: Ints | Float64Array, least: int, limit: int) -> Ints:
    """Return the sorted ids of the `limit` most played cards that are in `least` decks or more."""
    top = np.argsort(-counts, kind="stable")[:limit]
    return np.sort(top[counts[top] >= least])


def gram(plays: csr_array) -> Float32Array:
    """Return XᵀX of a deck-by-card matrix, as a dense array. It is exact up to 16 million decks."""
    # Most meetings are among the few commonest cards, which are dense enough for BLAS.
    order = np.argsort(-count_cards(plays), kind="stable")
    plays = plays[:, order].astype(np.float32)
    product = np.zeros((len(order),) * 2, np.float32)
    common = plays[:, :_ROWS_AT_ONCE]
    for start in range(0, plays.shape[0], _DECKS_AT_ONCE):
        dense = common[start : start + _DECKS_AT_ONCE].toarray()
        product[:_ROWS_AT_ONCE, :_ROWS_AT_ONCE] += dense.T @ dense
    # Of the rest, only the blocks up to the diagonal are counted.
    by_card = csr_array(plays.T)
    for start in range(_ROWS_AT_ONCE, len(order), _ROWS_AT_ONCE):
        rows, stop = slice(start, start + _ROWS_AT_ONCE), start + _ROWS_AT_ONCE
        product[rows, :stop] = (by_card[rows] @ plays[:, :stop]).toarray()
        product[:start, rows] = product[rows, :start].T
    places = np.argsort(order)
    return product.take(places, axis=0).take(places, axis=1, out=product, mode="clip")


def ridge_inverse(matrix: Float32Array, penalty: float) -> Float32Array:
    """Return (matrix + penalty·I)⁻¹ of a Gram matrix. The argument is overwritten."""
    if not len(matrix):
        return matrix
    matrix[np.diag_indices_from(matrix)] += penalty
    # The transpose is the same matrix, in the order that LAPACK can work on in place.
    factor, failed = lapack.spotrf(matrix.T, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("the penalty is too small for counts this large")
    inverse: Float32Array = lapack.spotri(factor, overwrite_c=True)[0].T
    # Only one triangle is filled. Mirroring it a row at a time needs no second matrix.
    for row in range(len(inverse)):
        inverse[row, row + 1 :] = inverse[row + 1 :, row]
    return inverse
