"""The top eigenpairs of a symmetric matrix. The choice of algorithm is made here and nowhere else."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple, Protocol

import numpy as np
from scipy.linalg import eigh

from dimlab.numerics.krylov import estimates
from dimlab.numerics.rows import EPS, Array
from dimlab.numerics.symmetric import WIDTH, Symmetric
from dimlab.numerics.threads import quiet_blas
from dimlab.numerics.tridiagonal import Tridiagonal

Times = Callable[[Array], Array]  # rows @ matrix
Floor = Callable[[float], float]  # the least value worth keeping, from the norm of the matrix


class Eigenpairs(NamedTuple):
    """Eigenvalues, best first, and their eigenvectors as columns."""

    values: Array  # best first
    vectors: Array  # a column each

    def first(self, count: int) -> "Eigenpairs":
        return Eigenpairs(self.values[:count], self.vectors[:, :count])


class Operator(Protocol):
    """A symmetric matrix that is written out only if a direct solver needs it."""

    def __len__(self) -> int: ...

    def times(self, rows: Array) -> Array:
        """`rows @ matrix`"""

    def dense(self) -> Array: ...


def tied_with_next(values: Array, norm: float = 0.0) -> Array:
    """Whether each value but the last equals the next, within the rounding of the largest, or of `norm`."""
    size = np.abs(values)
    return np.asarray(np.abs(values[1:] - values[:-1]) <= 1e-9 * size[1:] + 16 * EPS * size.max(initial=norm))


def top_eigen(
    matrix: Array | Operator, count: int | None = None, *, positive: bool = False, scale: float = 0.0
) -> Eigenpairs:
    """The `count` largest eigenpairs, or all. There are more if the last is tied with those after it.

    With `positive`, only those above the rounding error are kept. `scale` is the size of the numbers
    that the matrix was computed from, if they were larger than it is.
    """
    size = len(matrix)
    count = size if count is None else min(count, size)

    def noise(norm: float) -> float:
        return max(size, 100) * EPS * max(norm, scale) if positive else -np.inf

    operator = Symmetric(matrix) if isinstance(matrix, np.ndarray) else matrix
    if count > 0 and size >= 300 + 12 * count and (found := iterated(operator.times, size, count, noise)):
        return found
    return direct(operator.dense(), count, noise)


def _no_floor(norm: float) -> float:
    return -np.inf


def iterated(times: Times, size: int, count: int, noise: Floor = _no_floor) -> Eigenpairs | None:
    """`top_eigen` from products alone. `None` if it has not converged for about the price of `direct`."""
    # A narrow block converges with the fewest vectors, and a wide one can find more that are tied.
    with quiet_blas():
        narrow = _in_blocks(times, size, count, noise, WIDTH)
        return narrow or _in_blocks(times, size, count, noise, 4 * WIDTH)


def _in_blocks(times: Times, size: int, count: int, noise: Floor, width: int) -> Eigenpairs | None:
    limit = min(size // 4 + count, 800 + 8 * count)
    for found in estimates(times, size, width, 2 * count + 3 * width, limit):
        values, norm = found.values, np.abs(found.values).max()
        kept = _wanted(values, count, noise(norm))
        tied = tied_with_next(values[: kept + 1])
        if kept == len(values) or np.diff(np.flatnonzero(np.r_[True, ~tied, True])).max() >= width:
            return None  # a tie as wide as the block may have more members
        # A vector's error is its residual over the gap to the next value.
        gaps = np.r_[np.inf, -np.diff(values[: kept + 1])]
        allowed = 1e-9 * np.minimum(gaps[:-1], gaps[1:])
        # The first value left out need only be seen to stay out.
        bar = values[kept - 1] if kept >= count else noise(norm)
        allowed = np.append(allowed, 0.05 * (bar - values[kept]))
        if (found.residuals[: kept + 1] <= np.maximum(allowed, 16 * EPS * norm)).all():
            return Eigenpairs(values[:kept].copy(), found.vectors(kept))
    return None


def direct(matrix: Array, count: int, noise: Floor = _no_floor) -> Eigenpairs:
    """`top_eigen` from a decomposition."""
    with quiet_blas() if 64 <= len(matrix) < 1000 else nullcontext():
        return _decomposed(matrix, count, noise)


def _decomposed(matrix: Array, count: int, noise: Floor) -> Eigenpairs:
    size = len(matrix)
    if size >= 64 and 0 < count <= size // 3:
        form = Tridiagonal.of(matrix)
        head = form.head(count + 1)
        values = head.eigenvalues(count + 1)
        kept = _wanted(values, count, noise(form.norm), form.norm)
        # A tie may reach past the head, and inverse iteration cannot be trusted to separate tied vectors.
        if 0 < kept <= count and (vectors := head.eigenvectors(values[:kept])) is not None:
            return Eigenpairs(values[:kept], vectors)
    values, vectors = (
        np.linalg.eigh(matrix) if size < 64 else eigh(matrix.T, driver="evd", check_finite=False)
    )
    kept = _wanted(values[::-1], count, noise(np.abs(values).max(initial=0)))
    return Eigenpairs(values[::-1][:kept], np.ascontiguousarray(vectors[:, ::-1][:, :kept]))


def _wanted(values: Array, count: int, floor: float, norm: float = 0.0) -> int:
    """How many of the descending eigenvalues to keep."""
    return with_ties(values[values > floor], count, norm)


def with_ties(values: Array, count: int, norm: float = 0.0) -> int:
    """`count`, or as many as there are, plus those tied with the last of them."""
    if count >= len(values):
        return len(values)
    apart = (~tied_with_next(values, norm)[count - 1 :]).nonzero()[0]
    return count + int(apart[0]) if len(apart) else len(values)
