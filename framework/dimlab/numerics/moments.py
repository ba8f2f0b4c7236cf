"""Sums over the centred rows. Sparse rows stay sparse, and memory-mapped ones are read a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from dimlab.numerics.distances import centred, mean_row
from dimlab.numerics.maps import Centred, Map, Unchanged
from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import EPS, Array, Rows
from dimlab.numerics.sharing import shared

_REMEDY = "Use fewer, or for sparse rows ask pca for a number of axes, as in preprocess.n_components=300."


def _pieces(train: Rows) -> Iterator[tuple[slice, Any]]:
    """Runs of the centred rows. Sparse ones come as they are, and their sums are centred afterwards."""
    if train.is_sparse:
        yield slice(None), train.stored
    elif train.is_lazy:
        yield from ((part, block.X - mean_row(train)) for part, block in train.blocks())
    else:
        yield slice(None), centred(train, train)


def _dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


@shared
def column_variances(train: Rows) -> Array:
    """Exactly 0 for a constant column, whose mean is rounded."""
    mean, n = mean_row(train), len(train)
    if train.is_sparse:
        values, columns = train.stored.data, train.stored.indices
        zeros = n - np.bincount(columns, minlength=len(mean))
        squares = np.bincount(columns, (values - mean[columns]) ** 2, len(mean)) + zeros * mean**2
    else:
        squares = np.sum(
            [
                np.einsum("ij,ij->j", X, X) if X.shape[1] > 16 else (X.T @ X).diagonal()
                for _, X in _pieces(train)
            ],
            axis=0,
        )
    return np.where(squares / n > (n * EPS * mean) ** 2, squares / n, 0)


@shared
def covariance(train: Rows) -> Array:
    require_square(train.n_features, copies=4, of="features", remedy=_REMEDY)
    total = sum(_dense(X.T @ X) for _, X in _pieces(train)) / np.float64(len(train))
    return np.asarray(total - np.outer(mean_row(train), mean_row(train)) if train.is_sparse else total)


@shared
def row_products(train: Rows, factors: Array | None = None) -> Array:
    """The inner products of the centred rows, with each feature multiplied by its factor."""
    require_square(len(train), copies=4, remedy=_REMEDY)
    products = np.empty((len(train), len(train)))
    for part, X in _pieces(train):
        X = X if factors is None else X * factors
        for other, Y in _pieces(train):
            products[part, other] = _dense(
                X @ (X if other == part else Y if factors is None else Y * factors).T
            )
    if train.is_sparse:
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
    return products


def combined(train: Rows, weights: Any) -> Array:
    """A column for each column of `weights`: the sum of the centred rows with those weights."""
    total = sum(_dense(weights[part].T @ X) for part, X in _pieces(train))
    return np.asarray(total - np.outer(weights.sum(axis=0), mean_row(train)) if train.is_sparse else total).T


def triangle(train: Rows) -> Array:
    """R of the QR factors of the centred rows, which must be dense. It has their singular values and axes."""
    factor = np.empty((0, train.n_features))
    for _, X in _pieces(train):
        factor = np.asarray(np.linalg.qr(np.vstack([factor, X]), mode="r"))
    return factor


@dataclass(frozen=True, eq=False)
class Products:
    """For `top_eigen`: the `row_products` of wide rows, or the `covariance` of tall ones.

    Without `centring`, they are those of the rows as they are.
    """

    train: Rows
    centring: bool = True

    def __len__(self) -> int:
        return min(len(self.train), self.train.n_features)

    def combined(self, weights: Array) -> Array:
        sums = combined(self.train, weights)
        return sums if self.centring else sums + np.outer(mean_row(self.train), weights.sum(axis=0))

    def _projected(self, axes: Array) -> Array:
        return Map(Centred(mean_row(self.train)) if self.centring else Unchanged(), axes)(self.train)

    def times(self, rows: Array) -> Array:
        if len(self.train) > self.train.n_features:
            return np.asarray(self.combined(self._projected(rows.T)).T / len(self.train))
        return self._projected(self.combined(rows.T)).T

    def dense(self) -> Array:
        train, mean = self.train, mean_row(self.train)
        if len(train) > train.n_features:
            return covariance(train) if self.centring else covariance(train) + np.outer(mean, mean)
        if self.centring:
            return row_products(train)
        along_mean = self._projected(mean[:, None])
        return np.asarray(row_products(train) + along_mean + along_mean.T - mean @ mean)
