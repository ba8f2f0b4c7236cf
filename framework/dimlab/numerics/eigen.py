"""The top eigenpairs of a symmetric matrix. The choice of algorithm is made here and nowhere else."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh, lapack

from dimlab.numerics.rows import EPS, Array


class Eigenpairs(NamedTuple):
    values: Array  # best first
    vectors: Array  # a column each

    def first(self, count: int) -> "Eigenpairs":
        return Eigenpairs(self.values[:count], self.vectors[:, :count])


def tied_with_next(values: Array) -> Array:
    """Whether each value but the last equals the next, as far as rounding lets one tell."""
    size = np.abs(values)
    return np.asarray(np.abs(np.diff(values)) <= 1e-9 * size[1:] + 16 * EPS * size.max(initial=0))


def top_eigen(
    matrix: Array, count: int | None = None, *, positive: bool = False, scale: float = 0.0
) -> Eigenpairs:
    """The `count` largest eigenpairs, or all. There are more if the last is tied with those after it.

    With `positive`, only those above the rounding error are kept. `scale` is the size of the numbers
    that the matrix was computed from, if they were larger than it is.
    """
    size = len(matrix)
    count = size if count is None else min(count, size)
    if size >= 64 and count <= size // 3:
        # Reducing to tridiagonal form is most of the work; then only the wanted vectors are found.
        reflectors, diagonal, beside, factors, _ = lapack.dsytrd(matrix.T, lower=1, lwork=_workspace(size))
        values = lapack.dsterf(diagonal, beside)[0][::-1]
        kept = _wanted(values, count, positive, scale)
        # Inverse iteration cannot be trusted to separate tied vectors.
        if kept and not tied_with_next(values[:kept]).any():
            blocks, ends = np.ones(size, dtype=np.int32), np.full(size, size, dtype=np.int32)
            vectors, failed = lapack.dstein(diagonal, beside, values[:kept][::-1], blocks, ends)
            if not failed:
                lower = reflectors[1:, :-1]
                vectors[1:] = lapack.dormqr("L", "N", lower, factors, vectors[1:], 64 * kept + 4160)[0]
                return Eigenpairs(values[:kept], np.ascontiguousarray(vectors[:, ::-1]))
    values, vectors = eigh(matrix.T, driver="evd", check_finite=False)
    kept = _wanted(values[::-1], count, positive, scale)
    return Eigenpairs(values[::-1][:kept], np.ascontiguousarray(vectors[:, ::-1][:, :kept]))


def _workspace(size: int) -> int:
    """LAPACK takes its block size from the workspace: narrow panels are faster on small matrices."""
    return size * (8 if size < 500 else 32)


def _wanted(values: Array, count: int, positive: bool, scale: float) -> int:
    """How many of all the descending eigenvalues to keep."""
    if positive and len(values):
        noise = max(len(values), 100) * EPS * max(values[0], -values[-1], scale)
        values = values[values > noise]
    if count >= len(values):
        return len(values)
    return count + int(np.argmin(np.append(tied_with_next(values)[count - 1 :], False)))
