"""Solving with a sparse matrix for a few vectors at once. Vectors are rows here."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import splu

from dimlab.numerics.graphs import Graph
from dimlab.numerics.rows import Array
from dimlab.numerics.symmetric import WIDTH, WORTH_COMPILING

Solver = Callable[[Array, bool], Array]  # x with Ax = b for each row b or, if the flag is set, with A'x = b


def dense_solver(matrix: Graph, shift: float) -> Solver:
    """For `matrix` + shift I, and about as many vectors as it has rows."""
    square = matrix.toarray(order="F")
    square.flat[:: len(square) + 1] += shift
    factors, pivots, zero = lapack.dgetrf(square, overwrite_a=True)
    if zero:  # rounding has undone the shift
        factors[zero - 1, zero - 1] = shift
    return lambda rows, transposed: lapack.dgetrs(factors, pivots, rows.T, trans=transposed)[0].T


def sparse_solver(matrix: Graph, shift: float, pivoting: float, uses: int) -> Solver:
    """For `matrix` + shift I, and about `uses` vectors."""
    n = matrix.shape[0]
    shifted = sparse.csc_array(matrix + sparse.eye_array(n, format="csr") * shift)
    factors = splu(
        shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=pivoting, relax=1, options={"SymmetricMode": True}
    )
    if n >= WORTH_COMPILING and factors.nnz * uses > 10**7:
        return _side_by_side(factors)
    return lambda rows, transposed: factors.solve(rows.T, "T" if transposed else "N").T


def _side_by_side(factors: Any) -> Solver:
    """SuperLU reads its factors once for each vector. This reads them once for `WIDTH`."""
    from dimlab.numerics.compiled import substitute

    lower, upper = (
        (half.indptr.view(np.uint32), half.indices.view(np.uint32), half.data, half.diagonal())
        for half in (factors.L, factors.U)
    )

    def solve(rows: Array, transposed: bool) -> Array:
        if len(rows) > WIDTH:
            return np.vstack([solve(rows[:WIDTH], transposed), solve(rows[WIDTH:], transposed)])
        first, second = (upper, lower) if transposed else (lower, upper)
        into, out_of = (factors.perm_c, factors.perm_r) if transposed else (factors.perm_r, factors.perm_c)
        lanes = np.zeros((rows.shape[1], WIDTH))
        lanes[into, : len(rows)] = rows.T
        substitute(*first, lanes, False, transposed)
        substitute(*second, lanes, True, transposed)
        return np.asarray(lanes.take(out_of, axis=0).T[: len(rows)])

    return solve
