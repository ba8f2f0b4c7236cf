"""The bottom eigenpairs of a sparse positive semidefinite matrix, after a null vector that is known."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csgraph
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from dimlab.numerics.eigen import Eigenpairs, Times, direct, iterated, with_ties
from dimlab.numerics.factors import Solver, dense_solver, sparse_solver
from dimlab.numerics.graphs import Graph, edges
from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import EPS, Array
from dimlab.numerics.symmetric import self_products
from dimlab.numerics.threads import quiet_blas

_SURELY_FACTORISABLE = 20_000
# For some known orthonormal rows and a count: that many top eigenpairs orthogonal to them, if it can.
_Search = Callable[[Array, int], Eigenpairs | None]


@quiet_blas()
def bottom_eigen(matrix: Graph, count: int, null: Array | None = None) -> Eigenpairs:
    """The `count` least eigenpairs orthogonal to `null`, by default the constant, least first.

    There are more if the last is tied with those after it. Values at the rounding error are exactly 0.
    """
    matrix = matrix.tocsr()
    n, norm = matrix.shape[0], _norm(matrix)
    null = np.ones(n) / np.sqrt(n) if null is None else null / np.linalg.norm(null)
    found = None
    if not _is_small(matrix, count):
        if _fills_in(matrix):
            found = _restarted(matrix, null, count, norm)
        if found is None:
            if n > _SURELY_FACTORISABLE:
                require_square(_width(matrix), copies=8, of="tightly linked rows")
            shift = 1e-12 * norm
            solve = sparse_solver(matrix, shift, pivoting=0, uses=3 * count + 20)
            search = partial(_iterating, lambda rows: solve(rows, False))
            found = _from_inverse(search, shift, null, count, norm)
    return found or _dense(matrix, count, null, norm)


def bottom_singular(matrix: Graph, count: int) -> Eigenpairs:
    """`bottom_eigen` of A'A, for a square A whose only null vector is the constant. A fills in far less."""
    n, shift = matrix.shape[0], 4 * EPS * _norm(matrix)
    null = np.ones(n) / np.sqrt(n)
    if n > _SURELY_FACTORISABLE and _width(matrix + matrix.T) > _SURELY_FACTORISABLE / 2:
        return bottom_eigen(Graph(matrix.T @ matrix), count)
    if n > 120 + 8 * count:
        with quiet_blas():
            solve = sparse_solver(matrix, shift, pivoting=0.001, uses=6 * count + 40)
            half = _pseudoinverse(solve, null)
            if found := _from_inverse(
                partial(_iterating, lambda x: solve(half(x), False)), 0, null, count, 0
            ):
                return found
    require_square(n, copies=6)
    half = _pseudoinverse(dense_solver(matrix, shift), null)

    def search(known: Array, wanted: int) -> Eigenpairs:
        return direct(self_products(_outside(known, half(np.eye(n) - known.T @ known).T).T), wanted)

    found = _from_inverse(search, 0, null, count, 0)
    assert found is not None
    return found


def _outside(known: Array, rows: Array) -> Array:
    return np.asarray(rows - (rows @ known.T) @ known)


def _pseudoinverse(solve: Solver, null: Array) -> Times:
    """The shortest h with A'h = x, for each row x orthogonal to `null`."""
    left_null = solve(solve(null[None], True), True)
    left_null /= np.linalg.norm(left_null)
    return lambda rows: _outside(left_null, solve(rows, True))


def _iterating(times: Times, known: Array, wanted: int) -> Eigenpairs | None:
    return iterated(lambda rows: _outside(known, times(_outside(known, rows))), known.shape[1], wanted)


def _from_inverse(search: _Search, shift: float, null: Array, count: int, norm: float) -> Eigenpairs | None:
    """From the top of the shifted matrix's inverse. A large value drowns the rest, so it goes in rounds."""
    tops, known, kept = np.empty(0), null[None], count
    # Rounding in the matrix can tie values that its inverse tells apart. One more shows where a tie ends.
    while (wanted := min(kept + (norm > 0), len(null) - 1) - len(tops)) > 0:
        if (found := search(known, wanted)) is None:
            return None
        precise = 1 + np.count_nonzero(found.values[1 : len(null) - len(known)] > 1e-6 * found.values[0])
        vectors = _outside(known, found.vectors[:, :precise].T)
        tops, known = np.append(tops, found.values[:precise]), np.vstack([known, vectors])
        least = _least(1 / tops - shift, known[1:].T, count, norm)
        kept = max(count, len(least.values))
    return least


def _norm(matrix: Graph) -> float:
    return float(np.bincount(edges(matrix)[0], np.abs(matrix.data), minlength=1).max()) or 1.0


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


def _dense(matrix: Graph, count: int, null: Array, norm: float) -> Eigenpairs:
    require_square(len(null), copies=4)
    negated = np.outer(-2 * norm * null, null)  # now it comes last
    negated -= matrix.toarray()
    values, vectors = direct(negated, min(count, len(null) - 1)).first(len(null) - 1)
    return _least(-values, vectors, count, norm)


def _least(values: Array, vectors: Array, count: int, norm: float) -> Eigenpairs:
    """The first `count` in ascending order, and those tied with the last."""
    order = np.argsort(values, kind="stable")
    values = np.append(0, values[order])
    # A value that only rounding parts from the one before it, or from 0, is the same value.
    values = np.maximum.accumulate(np.where(np.diff(values) > 16 * EPS * norm, values[1:], 0))
    kept = with_ties(values, count)
    return Eigenpairs(values[:kept], vectors[:, order[:kept]])


def _restarted(matrix: Graph, null: Array, count: int, norm: float) -> Eigenpairs | None:
    """By restarted Lanczos, which needs no factors. None if the values are too crowded.

    One run can miss a copy of a repeated eigenvalue, so what is left is searched until it holds none.
    """
    n, rng, rough = len(null), np.random.default_rng(0), 100 * norm  # rounding adds up over the restarts
    tops, known = np.empty(0), null[None]

    def search(wanted: int, tolerance: float, spare: int) -> Any:
        rest = LinearOperator((n, n), lambda x: _outside(known, norm * x - matrix @ x), dtype=float)
        start, size = _outside(known, rng.normal(size=n)), 3 * wanted // 2 + spare
        return eigsh(rest, wanted, which="LA", v0=start, ncv=size, tol=tolerance, maxiter=200)

    with suppress(ArpackError):
        while len(tops) < max(n // 8, count + 1):
            values, vectors = search(max(count, len(tops) - count), 1e-11, 24)
            tops, known = np.append(tops, values), np.vstack([known, vectors.T])
            found = _least(norm - tops, known[1:].T, count, rough)
            # A rough value suffices where it is clearly worse than the last one kept.
            for tolerance in (1e-3, 1e-6, 1e-11):
                following = norm - search(1, tolerance, 16)[0][0] * (1 + 4 * tolerance)
                if following > found.values[-1] * (1 + 1e-9) + 16 * EPS * rough:
                    return found
    return None
