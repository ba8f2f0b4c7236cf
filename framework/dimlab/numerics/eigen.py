"""The top eigenpairs of a symmetric matrix. The choice of algorithm is made here and nowhere else."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from dimlab.numerics.rows import EPS, Array
from dimlab.numerics.tridiagonal import Tridiagonal


class Eigenpairs(NamedTuple):
    values: Array  # best first
    vectors: Array  # a column each

    def first(self, count: int) -> "Eigenpairs":
        return Eigenpairs(self.values[:count], self.vectors[:, :count])


def tied_with_next(values: Array) -> Array:
    """Whether each value but the last equals the next, as far as rounding lets one tell."""
    size = np.abs(values)
    return np.asarray(np.abs(values[1:] - values[:-1]) <= 1e-9 * size[1:] + 16 * EPS * size.max(initial=0))


def top_eigen(
    matrix: Array, count: int | None = None, *, positive: bool = False, scale: float = 0.0
) -> Eigenpairs:
    """The `count` largest eigenpairs, or all. There are more if the last is tied with those after it.

    With `positive`, only those above the rounding error are kept. `scale` is the size of the numbers
    that the matrix was computed from, if they were larger than it is.
    """
    size = len(matrix)
    count = size if count is None else min(count, size)

    def noise(norm: float) -> float:
        return max(size, 100) * EPS * norm if positive else -np.inf

    if size >= 64 and 0 < count <= size // 3:
        form = Tridiagonal.of(matrix)
        head = form.head(count + 1)
        values = head.eigenvalues()
        kept = _wanted(values, count, noise(max(form.norm, scale)))
        # A tie may reach past the head, and inverse iteration cannot be trusted to separate tied vectors.
        if 0 < kept <= count and (vectors := head.eigenvectors(values[:kept])) is not None:
            return Eigenpairs(values[:kept], vectors)
    values, vectors = eigh(matrix.T, driver="evd", check_finite=False)
    kept = _wanted(values[::-1], count, noise(np.abs(values).max(initial=scale)))
    return Eigenpairs(values[::-1][:kept], np.ascontiguousarray(vectors[:, ::-1][:, :kept]))


def _wanted(values: Array, count: int, floor: float) -> int:
    """How many of the descending eigenvalues to keep."""
    values = values[values > floor]
    if count >= len(values):
        return len(values)
    return count + int(np.argmin(np.append(tied_with_next(values)[count - 1 :], False)))
