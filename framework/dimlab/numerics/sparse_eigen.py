"""The bottom eigenpairs of a sparse positive semidefinite matrix, after a null vector that is known."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csgraph
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from dimlab.numerics.eigen import Eigenpairs, direct, with_ties
from dimlab.numerics.factors import factorised, plus_diagonal
from dimlab.numerics.graphs import Graph, edges
from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import EPS, Array, outside
from dimlab.numerics.threads import quiet_blas

SURELY_FACTORISABLE = 20_000
_Operator = Callable[[Array], Array]


@quiet_blas()
def bottom_eigen(matrix: Graph, count: int, null: Array | None = None) -> Eigenpairs:
    """The `count` least eigenpairs orthogonal to `null`, by default the constant, least first.

    There are more if the last is tied with those after it. Values at the rounding error are exactly 0.
    """
    matrix = matrix.tocsr()
    n, norm = matrix.shape[0], row_norm(matrix)
    null = np.ones(n) / np.sqrt(n) if null is None else null / np.linalg.norm(null)
    found = None
    if not _is_small(matrix, count):
        if _fills_in(matrix, count, norm):
            rough = 100 * norm  # rounding adds up over the restarts
            found = _lanczos(lambda x: norm * x - matrix @ x, lambda top: norm - top, null, count, rough, 24)
        if found is None:
            if n > SURELY_FACTORISABLE:
                require_square(front_width(matrix), copies=8, of="tightly linked rows")
            shift = 1e-12 * norm
            factors = factorised(plus_diagonal(matrix, shift), pivoting=0)
            found = _lanczos(factors.solve, lambda top: 1 / top - shift, null, count, norm)
    return _dense(matrix, count, null, norm) if found is None else found


def row_norm(matrix: Graph) -> float:
    return float(np.bincount(edges(matrix)[0], np.abs(matrix.data), minlength=1).max()) or 1.0


def _is_small(matrix: Graph, count: int) -> bool:
    n = matrix.shape[0]
    return bool(n <= 300 + 5 * count or (n <= 1000 and matrix.nnz > n * n / 8))


def _fills_in(matrix: Graph, count: int, norm: float) -> bool:
    """Whether factors would cost more than plain Lanczos, by rough nanoseconds for each."""
    n, widths = matrix.shape[0], _fronts(matrix)
    # Lanczos takes more steps across a longer graph, and where a few rows set the norm.
    steps = 14 * len(widths) * (norm / (matrix.diagonal().mean() or norm)) ** 1.5
    plain = steps * (0.65 * matrix.nnz + n * (13 + 0.7 * count))
    return bool(0.1 * max(widths) ** 3 + matrix.nnz * (250 + 25 * count) > plain)


def front_width(matrix: Graph) -> int:
    """The most rows at one distance from the first. The factors hold a dense block about this wide."""
    return max(_fronts(matrix))


def _fronts(matrix: Graph) -> list[int]:
    """How many rows are at each number of steps from the first."""
    order, parents = csgraph.breadth_first_order(matrix, 0)
    places = np.empty(len(parents), dtype=int)
    places[order] = np.arange(len(order))
    reached_from, ends = places[parents[order[1:]]], [0, 1]
    while ends[-1] < len(order):
        ends.append(1 + int(reached_from.searchsorted(ends[-1])))
    return [stop - start for start, stop in pairwise(ends)]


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


def _lanczos(
    operator: _Operator, original: _Operator, null: Array, count: int, norm: float, spare: int = 8
) -> Eigenpairs | None:
    """From the top of `operator`, whose eigenvalues `original` turns back. None if they are too crowded.

    One run can miss a copy of a repeated eigenvalue, so what is left is searched until it holds none.
    """
    n, rng = len(null), np.random.default_rng(0)
    tops, known = np.empty(0), null[None]

    def search(wanted: int, tolerance: float, spare: int) -> Any:
        rest = LinearOperator((n, n), lambda x: outside(known, operator(outside(known, x))), dtype=float)
        start, size = outside(known, rng.normal(size=n)), 3 * wanted // 2 + spare
        return eigsh(rest, wanted, which="LA", v0=start, ncv=size, tol=tolerance, maxiter=200)

    with suppress(ArpackError):
        while len(tops) < max(n // 8, count + 1):
            values, vectors = search(max(count, len(tops) - count), 1e-11, spare)
            tops, known = np.append(tops, values), np.vstack([known, outside(known, vectors.T)])
            found = _least(original(tops), known[1:].T, count, norm)
            # A rough value suffices where it is clearly worse than the last one kept.
            for tolerance in (1e-3, 1e-6, 1e-11):
                following = original(search(1, tolerance, 2 * spare // 3)[0] * (1 + 4 * tolerance))[0]
                if following > found.values[-1] * (1 + 1e-9) + 16 * EPS * norm:
                    return found
    return None
