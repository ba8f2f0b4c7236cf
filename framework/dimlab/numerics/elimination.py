"""Compiled loops of sparse elimination. Importing this module loads Numba, so small jobs never do.

A sparse matrix is given by its CSC arrays, and a triangular one by those and its diagonal.
"""

import numpy as np
from numba import njit

from dimlab.numerics.rows import Array

Columns = tuple[Array, ...]
LANES = 4  # vectors that are solved for in one pass over the factors


@njit(cache=True)
def fill_by_row(starts: Array, rows: Array) -> Array:
    """How many entries each row of a Cholesky factor has, for a matrix with this symmetric pattern."""
    n = len(starts) - 1
    parent, seen, counts = np.full(n, -1), np.full(n, -1), np.ones(n)
    for i in range(n):
        seen[i] = i
        for j in rows[starts[i] : starts[i + 1]]:
            while j < i and seen[j] != i:  # an entry fills in all the way up the elimination tree
                seen[j], parent[j] = i, i if parent[j] < 0 else parent[j]
                counts[i] += 1
                j = parent[j]
    return counts


@njit(cache=True, nogil=True, fastmath={"contract"})
def substitute(triangle: Columns, x: Array, backwards: bool, transposed: bool) -> None:
    """Solve a triangular system for the `LANES` columns of `x`, in place."""
    starts, rows, values, diagonal = triangle
    for step in range(len(x)):
        j = len(x) - 1 - step if backwards else step
        a, b, c, d = x[j, 0], x[j, 1], x[j, 2], x[j, 3]
        if transposed:
            x[j, 0] = x[j, 1] = x[j, 2] = x[j, 3] = 0  # so that the diagonal entry adds nothing
            for entry in range(starts[j], starts[j + 1]):
                i, v = rows[entry], values[entry]
                a, b, c, d = a - v * x[i, 0], b - v * x[i, 1], c - v * x[i, 2], d - v * x[i, 3]
        if a == b == c == d == 0:
            continue
        a, b, c, d = a / diagonal[j], b / diagonal[j], c / diagonal[j], d / diagonal[j]
        if not transposed:
            for entry in range(starts[j], starts[j + 1]):
                i, v = rows[entry], values[entry]
                x[i, 0], x[i, 1] = x[i, 0] - v * a, x[i, 1] - v * b
                x[i, 2], x[i, 3] = x[i, 2] - v * c, x[i, 3] - v * d
        x[j, 0], x[j, 1], x[j, 2], x[j, 3] = a, b, c, d


@njit(cache=True, nogil=True)
def subtract_complement(
    below: Columns, lower: Columns, upper: Columns, beside: Columns, core: Array, first: int, stop: int
) -> None:
    """Take below (lower upper)^-1 beside from these columns of `core`."""
    x = np.zeros((len(lower[3]), LANES))
    for start in range(first, stop, LANES):
        lanes = min(LANES, stop - start)
        for lane in range(lanes):
            for entry in range(beside[0][start + lane], beside[0][start + lane + 1]):
                x[beside[1][entry], lane] = beside[2][entry]
        substitute(lower, x, False, False)
        substitute(upper, x, True, False)
        for j in range(len(x)):
            for lane in range(lanes):
                if x[j, lane]:
                    for entry in range(below[0][j], below[0][j + 1]):
                        core[below[1][entry], start + lane] -= below[2][entry] * x[j, lane]
                    x[j, lane] = 0


@njit(cache=True, nogil=True, fastmath=True)
def substitute_dense(columns: Array, x: Array, transposed: bool) -> None:
    """Solve for the `LANES` rows of `x`, in place, with the columns of LAPACK's L and U.

    LAPACK's own routine copies the factors, which for so few vectors takes longer than using them.
    """
    for is_upper in (transposed, not transposed):
        for step in range(len(columns)):
            j = step if is_upper == transposed else len(columns) - 1 - step
            low, high = (0, j) if is_upper else (j + 1, len(columns))
            column, a, b, c, d = columns[j, low:high], x[0, j], x[1, j], x[2, j], x[3, j]
            if transposed:
                p, q, r, s = x[0, low:high], x[1, low:high], x[2, low:high], x[3, low:high]
                for i in range(len(column)):
                    v = column[i]
                    a, b, c, d = a - v * p[i], b - v * q[i], c - v * r[i], d - v * s[i]
            for lane, total in enumerate((a, b, c, d)):
                x[lane, j] = solved = total / columns[j, j] if is_upper else total
                if not transposed:
                    part = x[lane, low:high]
                    for i in range(len(column)):
                        part[i] -= solved * column[i]
