"""Exact nearest neighbours. Of equally near rows, the first in canonical order wins."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from dimlab.numerics.copies import canonical_rank
from dimlab.numerics.distances import shifted, squared_lengths
from dimlab.numerics.rows import EPS, Array, Rows, blocks
from dimlab.numerics.sharing import shared

_TREE_FEATURES = 10  # with more, a tree visits most rows, and matrix products are faster
_TIE = 1e-9  # distances that differ by less than this share are equal but for rounding


class Neighbours(NamedTuple):
    """For each row, its nearest training rows, nearest first."""

    positions: Array
    distances: Array

    def matrix(self, values: Array, n_train: int) -> sparse.csr_array:
        """A row for each row, with these values in its neighbours' columns."""
        n, k = self.positions.shape
        parts = np.array(values, dtype=float).ravel(), self.positions.flatten(), np.arange(n + 1) * k
        return sparse.csr_array(parts, shape=(n, n_train))

    def without_self(self) -> "Neighbours":
        """For a search among the rows themselves: one neighbour fewer, and none is the row itself."""
        n, k = self.positions.shape
        others = self.positions != np.arange(n)[:, None]
        others[others.all(axis=1), -1] = False  # the row's copies crowded it out
        return Neighbours(*(part[others].reshape(n, k - 1) for part in self))


@shared
def neighbours(train: Rows, k: int) -> Neighbours:
    """Each training row's `k` nearest others, or all if there are fewer. No row is its own neighbour."""
    return nearest_training_rows(train, train, k + 1).without_self()


@shared
def nearest_training_rows(rows: Rows, train: Rows, k: int) -> Neighbours:
    """The `k` training rows nearest to each of `rows`, or all if there are fewer."""
    if rows is train and train.isometric is not train:
        return nearest_training_rows(train.isometric, train.isometric, k)
    return search(rows, train, k)


def search(
    rows: Rows, train: Rows, k: int, rank: Array | None = None, groups: Array | None = None
) -> Neighbours:
    """`nearest_training_rows`, unshared.

    rank: breaks ties, in place of the canonical order of `train`.
    groups: of the rows, when they are `train` itself. Those of a row's own group are infinitely far from it.
    """
    rank = canonical_rank(train) if rank is None else rank
    k = min(k, len(train))
    found = Neighbours(np.empty((len(rows), k), dtype=np.intp), np.empty((len(rows), k)))
    by_tree = train.n_features <= _TREE_FEATURES and groups is None
    shortlist = _from_tree(rows, train) if by_tree else _from_products(rows, train, groups)
    zero = 1e-11 * np.sqrt(np.median(shifted(train, train)[1]))  # how far rounding can part two copies
    pending, size = np.arange(len(rows)), k + 1
    while len(pending):
        size, unsure = min(size, len(train)), []
        for part in blocks(len(pending), size if by_tree else len(train), cells=2**21):
            asked = pending[part]
            positions, distances, beyond = shortlist(asked, size)
            positions, distances = _ordered(positions, distances, rank, zero)
            found.positions[asked], found.distances[asked] = positions[:, :k], distances[:, :k]
            # A row off the shortlist may tie with the last neighbour.
            unsure.append(asked[(beyond <= distances[:, k - 1] * (1 + _TIE) + zero) & np.isfinite(beyond)])
        pending, size = np.concatenate(unsure) if size < len(train) else pending[:0], 2 * size + 4
    return found


# For some rows and a size: that many candidates each, their distances, and the least distance of any other.
_Shortlist = Callable[[Array, int], tuple[Array, Array, Array]]


def _from_tree(rows: Rows, train: Rows) -> _Shortlist:
    def shortlist(asked: Array, size: int) -> tuple[Array, Array, Array]:
        distances, positions = _tree(train).query(rows.X[asked], range(1, size + 1))
        return positions, distances, distances[:, -1]

    return shortlist


@shared
def _tree(train: Rows) -> KDTree:
    return KDTree(train.X, balanced_tree=False)


def _from_products(rows: Rows, train: Rows, groups: Array | None) -> _Shortlist:
    (X, x_lengths), (Y, y_lengths) = shifted(rows, train), shifted(train, train)

    def shortlist(asked: Array, size: int) -> tuple[Array, Array, Array]:
        scores = (-2 * X[asked]) @ Y.T
        scores += y_lengths
        if groups is not None:
            scores[groups[asked, None] == groups] = np.inf
        positions = np.argpartition(scores, size - 1, axis=1)[:, :size]
        scores = np.take_along_axis(scores, positions, axis=1) + x_lengths[asked, None]
        distances = distances_to(rows.X[asked], train.X, positions)
        distances[np.isinf(scores)] = np.inf
        error = 8 * train.n_features * EPS
        beyond = scores.max(axis=1) * (1 - error) - error * x_lengths[asked]
        return positions, distances, np.sqrt(np.maximum(beyond, 0))

    return shortlist


def distances_to(X: Array, Y: Array, positions: Array) -> Array:
    """|X[i] - Y[positions[i, j]]|, from the differences, so that a copy is at exactly 0."""
    squared = np.empty(positions.shape)
    for part in blocks(len(X), X.shape[1], cells=2**15):
        for column in range(positions.shape[1]):
            differences = Y[positions[part, column]]
            differences -= X[part]
            squared[part, column] = squared_lengths(differences)
    return np.sqrt(squared)


def _ordered(positions: Array, distances: Array, rank: Array, zero: float) -> tuple[Array, Array]:
    def arranged(order: Array) -> tuple[Array, Array]:
        return np.take_along_axis(positions, order, axis=1), np.take_along_axis(distances, order, axis=1)

    positions, distances = arranged(np.argsort(distances, axis=1))
    farther = distances[:, 1:] > distances[:, :-1] * (1 + _TIE) + zero
    if farther.all():
        return positions, distances
    levels = np.pad(farther.cumsum(axis=1), ((0, 0), (1, 0)))
    return arranged(np.argsort(levels * len(rank) + rank[positions], axis=1))
