"""A few vectors times a large symmetric matrix. Memory sets the speed, so only half of it is read."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import Array
from dimlab.numerics.threads import in_threads

WORTH_COMPILING = 1500  # rows; a smaller job takes less time than it takes to load Numba
WIDTH = 4
_WORTH_THREADS = 3500  # rows; a smaller product is over before a thread wakes
_BANDS = 4  # whatever the number of threads, so that sums are always rounded alike


@dataclass(frozen=True, eq=False)
class Symmetric:
    """For `top_eigen`: a matrix or, with `squaring`, the squares of its entries."""

    matrix: Array
    squaring: bool = False

    def __len__(self) -> int:
        return len(self.matrix)

    def dense(self) -> Array:
        return np.square(self.matrix) if self.squaring else self.matrix

    def times(self, rows: Array) -> Array:
        n = len(self)
        if n < WORTH_COMPILING or (len(rows) > WIDTH and not self.squaring):
            return np.asarray(rows @ self.dense())
        if len(rows) > WIDTH:
            return np.vstack([self.times(rows[:WIDTH]), self.times(rows[WIDTH:])])
        from dimlab.numerics.compiled import band_product

        vectors, matrix = np.zeros((WIDTH, n)), np.ascontiguousarray(self.matrix).view()
        vectors[: len(rows)], matrix.flags.writeable = rows, False  # one type, so one compilation
        bands = pairwise(np.rint(n * np.sqrt(np.linspace(0, 1, _BANDS + 1))).astype(int).tolist())
        each = in_threads if n >= _WORTH_THREADS else map
        parts = list(each(lambda band: band_product(matrix, vectors, band[0], band[1], self.squaring), bands))
        return np.asarray(np.sum(parts, axis=0)[: len(rows)])


@dataclass(frozen=True, eq=False)
class DoublyCentred:
    """factor H S H, with H = I - 11'/n and `means` the means of the columns of S."""

    inner: Symmetric
    means: Array
    factor: float = 1.0

    def __len__(self) -> int:
        return len(self.inner)

    def times(self, rows: Array) -> Array:
        product = self.inner.times(rows - rows.mean(axis=1, keepdims=True))
        return np.asarray(self.factor * (product - product.mean(axis=1, keepdims=True)))

    def dense(self) -> Array:
        require_square(len(self), copies=3)
        products: Array = self.inner.dense() - self.means
        products -= (self.means - self.means.mean())[:, None]
        return products if self.factor == 1 else np.multiply(products, self.factor, out=products)
