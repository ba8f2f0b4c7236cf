"""The bottom eigenpairs of a sparse positive semidefinite matrix, after a null vector that is known."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import eigh, svd
from scipy.sparse import csgraph
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, splu

from dimlab.numerics.eigen import Eigenpairs, tied_with_next
from dimlab.numerics.graphs import Graph
from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import EPS, Array
from dimlab.numerics.threads import quiet_blas

_SURELY_FACTORISABLE = 20_000
_Operator = Callable[[Array], Array]


@quiet_blas()
def bottom_eigen(matrix: Graph, count: int, null: Array | None = None) -> Eigenpairs:
    """The `count` least eigenpairs orthogonal to `null`, by default the constant, least first.

    There are more if the last is tied with those after it. Values at the rounding error are exactly 0.
    """
    n, norm = matrix.shape[0], _norm(matrix)
    null = np.ones(n) / np.sqrt(n) if null is None else null / np.linalg.norm(null)
    found = None
    if not _is_small(matrix, count):
        if _fills_in(matrix):
            rough = 100 * norm  # rounding adds up over the restarts
            found = _lanczos(lambda x: norm * x - matrix @ x, lambda top: norm - top, null, count, rough, 24)
        if found is None:
            if n > _SURELY_FACTORISABLE:
                require_square(_width(matrix), copies=8, of="tightly linked rows")
            shift = 1e-12 * norm
            factors = _factorised(matrix, shift, pivoting=0)
            found = _lanczos(factors.solve, lambda top: 1 / top - shift, null, count, norm)
    return _dense(matrix, count, null) if found is None else found


@quiet_blas()
def bottom_singular(matrix: Graph, count: int) -> Eigenpairs:
    """`bottom_eigen` of A'A, for a square A whose only null vector is the constant. A fills in far less."""
    n, found = matrix.shape[0], None
    null = np.ones(n) / np.sqrt(n)
    if n > _SURELY_FACTORISABLE and _width(matrix + matrix.T) > _SURELY_FACTORISABLE / 2:
        return bottom_eigen(Graph(matrix.T @ matrix), count)
    if n > 60 + 4 * count:
        factors = _factorised(matrix, 4 * EPS * _norm(matrix), pivoting=0.001)
        left_null = factors.solve(factors.solve(null, "T"), "T")
        left_null /= np.linalg.norm(left_null)

        def inverse(x: Array) -> Array:
            half = factors.solve(x, "T")
            return np.asarray(factors.solve(half - left_null * (left_null @ half)))

        found = _lanczos(inverse, np.reciprocal, null, count, norm=0)
    if found is None:
        require_square(n, copies=8)
        _, lengths, vectors = svd(
            np.vstack([matrix.toarray(), 2 * np.linalg.norm(matrix.data) * null]), full_matrices=False
        )
        found = _least(
            lengths[1:] ** 2, vectors[1:].T, count, norm=0
        )  # the added row puts the constant first
    return found


def _norm(matrix: Graph) -> float:
    return float(abs(matrix).sum(axis=1).max()) or 1.0


def _is_small(matrix: Graph, count: int) -> bool:
    n = matrix.shape[0]
    return bool(n <= 300 + 5 * count or (n <= 1000 and matrix.nnz > n * n / 8))


def _fills_in(matrix: Graph) -> bool:
    """Whether factors would cost more than plain Lanczos."""
    return bool(_width(matrix) ** 3 > 10_000 * matrix.nnz)


def _width(matrix: Graph) -> int:
    """The most rows at one distance from the first. The factors hold a dense block about this wide."""
    hops = csgraph.dijkstra(abs(matrix), indices=0, unweighted=True)
    return int(np.unique(hops, return_counts=True)[1].max())


def _factorised(matrix: Graph, shift: float, pivoting: float) -> Any:
    shifted = sparse.csc_array(matrix + shift * sparse.eye_array(matrix.shape[0]))
    return splu(
        shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=pivoting, relax=1, options={"SymmetricMode": True}
    )


def _dense(matrix: Graph, count: int, null: Array) -> Eigenpairs:
    require_square(len(null), copies=4)
    square, norm = matrix.toarray(), _norm(matrix)
    square += np.outer(2 * norm * null, null)  # now it comes last
    values, vectors = eigh(square, driver="evd", overwrite_a=True, check_finite=False)
    return _least(values[:-1], vectors[:, :-1], count, norm)


def _least(values: Array, vectors: Array, count: int, norm: float) -> Eigenpairs:
    """The first `count` in ascending order, and those tied with the last."""
    order = np.argsort(values, kind="stable")
    values = np.append(0, values[order])
    # A value that only rounding parts from the one before it, or from 0, is the same value.
    values = np.maximum.accumulate(np.where(np.diff(values) > 16 * EPS * norm, values[1:], 0))
    tied = tied_with_next(values)[count - 1 :]
    kept = count + int(np.argmin(np.append(tied, False)))
    return Eigenpairs(values[:kept], vectors[:, order[:kept]])


def _lanczos(
    operator: _Operator, original: _Operator, null: Array, count: int, norm: float, spare: int = 8
) -> Eigenpairs | None:
    """From the top of `operator`, whose eigenvalues `original` turns back. None if they are too crowded.

    One run can miss a copy of a repeated eigenvalue, so what is left is searched until it holds none.
    """
    n, rng = len(null), np.random.default_rng(0)
    tops, known = np.empty(0), null[None]

    def outside(x: Array) -> Array:
        return np.asarray(x - (known @ x) @ known)

    def search(wanted: int, tolerance: float, spare: int) -> Any:
        rest = LinearOperator((n, n), lambda x: outside(operator(outside(x))), dtype=float)
        start, size = outside(rng.normal(size=n)), 3 * wanted // 2 + spare
        return eigsh(rest, wanted, which="LA", v0=start, ncv=size, tol=tolerance, maxiter=200)

    with suppress(ArpackError):
        while len(tops) < max(n // 8, count + 1):
            values, vectors = search(max(count, len(tops) - count), 1e-11, spare)
            tops, known = np.append(tops, values), np.vstack([known, vectors.T])
            found = _least(original(tops), known[1:].T, count, norm)
            # A rough value suffices where it is clearly worse than the last one kept.
            for tolerance in (1e-3, 1e-6, 1e-11):
                following = original(search(1, tolerance, 2 * spare // 3)[0] * (1 + 4 * tolerance))[0]
                if following > found.values[-1] * (1 + 1e-9) + 16 * EPS * norm:
                    return found
    return None
