"""Block Lanczos: ever better estimates of a large symmetric matrix's top eigenpairs, from products alone.

Vectors are rows here. A product with a block of them costs little more than a product with one.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh, lapack

from dimlab.numerics.rows import EPS, Array


class Estimates(NamedTuple):
    """The eigenpairs of the matrix within the span of `basis`, largest first."""

    values: Array
    residuals: Array  # |Av - lv|
    mixtures: Array
    basis: Array

    def vectors(self, count: int) -> Array:
        return np.asarray(self.basis.T @ self.mixtures[:, :count])


def estimates(
    times: Callable[[Array], Array], size: int, width: int, first: int, limit: int
) -> Iterator[Estimates]:
    """Estimates from a basis that grows by `width` vectors at a time, from `first` vectors to `limit`.

    `times(rows)` is `rows @ matrix`. Of an eigenvalue's copies, only `width` are sure to be found.
    """
    random = np.random.default_rng(0)
    basis, projected = np.empty((0, size)), np.zeros((limit, limit))
    block, due = _orthonormal(random.uniform(-1, 1, (width, size))), first
    for stop in range(width, limit + 1, width):
        if stop > len(basis):
            basis = np.concatenate([basis, np.empty((max(len(basis) // 2, 2 * first), size))])
        newest, known = slice(stop - width, stop), basis[:stop]
        basis[newest] = block
        image = times(block)
        projected[newest, :stop] = image @ known.T
        outside = image - projected[newest, :stop] @ known
        if stop >= due or stop + width > limit:
            values, mixtures = eigh(projected[:stop, :stop], driver="evd", check_finite=False)
            values, mixtures = values[::-1], mixtures[:, ::-1]
            # Only the newest block's image leaves the basis.
            leak = np.linalg.qr(outside.T, mode="r") @ mixtures[newest]
            yield Estimates(values, np.hypot.reduce(leak, axis=0), mixtures, known)
            # The larger the matrix, the less a look costs beside a product.
            due = stop + stop // (6 + size // 500)
        # Where the matrix has no direction left to offer, noise below the rounding error supplies one.
        outside += random.uniform(-1, 1, outside.shape) * (0.01 * EPS * np.abs(image).max() or 1.0)
        block = _orthonormal(outside)
        block = _orthonormal(block - (block @ known.T) @ known)


def _orthonormal(rows: Array) -> Array:
    reflectors, factors, *_ = lapack.dgeqrf(rows.T, overwrite_a=True)
    return np.asarray(lapack.dorgqr(reflectors, factors, overwrite_a=True)[0].T)
