"""Non-negative matrix factorisation by hierarchical alternating least squares (HALS).

Cichocki and Phan, "Fast Local Algorithms for Large Scale Nonnegative Matrix and Tensor
Factorizations", 2009.
"""

import numpy as np
from scipy.sparse import csr_array

from decklore.measures.matrix import Float32Array

_TINY = 1e-9


def factorise(
    matrix: csr_array, start: Float32Array, iterations: int
) -> tuple[Float32Array, Float32Array]:
    """Find `loadings` and `parts`, neither negative, with `matrix ≈ loadings.T @ parts`.

    The parts begin as the rows of `start`, and each ends with a length of 1, or 0 if it is unused.
    """
    parts, transposed = start.copy(), csr_array(matrix.T)
    loadings = np.zeros((len(parts), matrix.shape[0]), np.float32)
    for _ in range(iterations):
        _improve(loadings, parts, matrix)
        _improve(parts, loadings, transposed)
        lengths = np.linalg.norm(parts, axis=1, keepdims=True)
        loadings *= lengths
        parts /= lengths + _TINY
    return loadings, parts


def _improve(factor: Float32Array, other: Float32Array, matrix: csr_array) -> None:
    """Set each row of `factor` in turn to its best values, given all the others."""
    gram, targets = other @ other.T, np.ascontiguousarray((matrix @ other.T).T)
    for row in range(len(factor)):
        step = (targets[row] - gram[row] @ factor) / (gram[row, row] + _TINY)
        factor[row] = np.maximum(factor[row] + step, 0)
