"""The bottom eigenpairs of A'A, for a sparse square A whose only null vector is the constant.

They are the top ones of its pseudoinverse, which needs only the factors of A. Those fill in far less.
"""

from collections.abc import Callable

import numpy as np

from dimlab.numerics.eigen import Eigenpairs, Times, direct, iterated
from dimlab.numerics.factors import Solver, dense_solver, plus_diagonal, sparse_solver
from dimlab.numerics.graphs import Graph
from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import EPS, Array, outside
from dimlab.numerics.sparse_eigen import SURELY_FACTORISABLE, bottom_eigen, front_width, row_norm
from dimlab.numerics.threads import quiet_blas

_WIDE_FRONT = 1000  # rows; with a narrower one, a core gains less than it takes to load Numba


def bottom_singular(matrix: Graph, count: int) -> Eigenpairs:
    """`bottom_eigen` of A'A, for a square A whose only null vector is the constant."""
    n = matrix.shape[0]
    width = front_width(matrix + matrix.T) if n > 2 * _WIDE_FRONT else 0
    if n > SURELY_FACTORISABLE and width > SURELY_FACTORISABLE / 2:
        return bottom_eigen(Graph(matrix.T @ matrix), count)
    matrix, found = plus_diagonal(matrix, 4 * EPS * row_norm(matrix)), None
    if n > 200 + 8 * count:
        solve = None
        if width > _WIDE_FRONT:
            from dimlab.numerics.cored import cored_solver

            solve = cored_solver(matrix, uses=6 * count + 40)
        found = _iteratively(solve or sparse_solver(matrix), n, count)
    return found or _densely(matrix, count)


@quiet_blas()
def _iteratively(solve: Solver, n: int, count: int) -> Eigenpairs | None:
    half = _shortest_solution(solve, n)

    def search(known: Array, wanted: int) -> Eigenpairs | None:
        return iterated(lambda rows: outside(known, solve(half(outside(known, rows)), False)), n, wanted)

    return _in_rounds(search, n, count)


def _densely(matrix: Graph, count: int) -> Eigenpairs:
    require_square(n := matrix.shape[0], copies=7)
    half = _shortest_solution(dense_solver(matrix), n)

    def search(known: Array, wanted: int) -> Eigenpairs:
        rows = outside(known, half(outside(known, np.eye(n))).T).T
        return direct(rows @ rows.T, wanted)

    found = _in_rounds(search, n, count)
    assert found is not None
    return found


def _shortest_solution(solve: Solver, n: int) -> Times:
    """The shortest h with A'h = x, for each row x whose sum is 0."""
    left_null = solve(solve(np.ones((1, n)), True), True)
    left_null /= np.linalg.norm(left_null)
    return lambda rows: outside(left_null, solve(rows, True))


def _in_rounds(search: Callable[[Array, int], Eigenpairs | None], n: int, count: int) -> Eigenpairs | None:
    """A large value of the inverse drowns the small ones, so those wait until it has been taken out.

    search: gives some top eigenpairs that are orthogonal to the known rows.
    """
    tops, known = np.empty(0), np.full((1, n), n**-0.5)
    while (wanted := min(count, n - 1) - len(tops)) > 0:
        if (found := search(known, wanted)) is None:
            return None
        precise = 1 + np.count_nonzero(found.values[1 : n - len(known)] > 1e-6 * found.values[0])
        tops = np.append(tops, found.values[:precise])
        known = np.vstack([known, outside(known, found.vectors[:, :precise].T)])
    return Eigenpairs(1 / tops, known[1:].T)
