"""The ridge-regularised inverse of XᵀX, which gives both EASE and partial correlations.

EASE: Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", 2019.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.sparse import csr_array, diags_array

from decklore.analytics.matrix import Floats, Ints

Singles = NDArray[np.float32]


def most_played(counts: Ints, least: int, limit: int) -> Ints:
    """The ids, in order, of up to `limit` cards that are each in `least` decks or more."""
    top = np.argsort(-counts, kind="stable")[:limit]
    return np.sort(top[counts[top] >= least])


def gram(rows: csr_array, weights: Floats) -> Singles:
    """XᵀWX, dense."""
    rows = rows.astype(np.float32)
    product: Singles = (rows.T @ (diags_array(weights.astype(np.float32)) @ rows)).toarray()
    return product


def ridge_inverse(matrix: Singles, penalty: float) -> Singles:
    """(matrix + penalty·I)⁻¹ for a Gram matrix, which is overwritten."""
    if not len(matrix):
        return matrix
    matrix[np.diag_indices_from(matrix)] += penalty
    factor, _ = lapack.spotrf(matrix, overwrite_a=True)
    inverse: Singles = lapack.spotri(factor, overwrite_c=True)[0]
    inverse += np.triu(inverse, 1).T
    return inverse
