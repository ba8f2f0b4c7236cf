"""Exact nearest neighbours. Of equally near rows, the first in canonical order wins."""

from collections.abc import Callable, Iterator
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from dimlab.numerics.approximate import RoughlySearched, likely_neighbours
from dimlab.numerics.copies import canonical_rank
from dimlab.numerics.distances import SMALL_SET, shifted, squared_distances
from dimlab.numerics.rows import EPS, Array, Rows
from dimlab.numerics.sharing import shared
from dimlab.numerics.symmetric import BAND, Symmetric, band_products
from dimlab.numerics.threads import in_blocks, in_threads

_TREE_FEATURES = 10  # with more, a tree visits most rows, and matrix products are faster
_WIDE = 128  # features
_FOLD = 16
_TILE = 2**14  # training rows scored at once, so that the scores stay in the cache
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
    if rows is train and isinstance(train, RoughlySearched) and train.n_features > _TREE_FEATURES:
        positions = likely_neighbours(train, min(k, len(train)))
        if len(short := np.flatnonzero(positions.min(axis=1) < 0)):
            positions[short] = search(train.block(short), train, k).positions
        return Neighbours(
            *_ordered(
                positions,
                pair_distances(train.X, np.arange(len(train))[:, None], train.X, positions),
                canonical_rank(train),
                0,
            )
        )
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
    zero = 1e-11 * np.sqrt(
        np.sort(shifted(train, train)[1])[len(train) // 2]
    )  # how far rounding can part two copies

    def settle(shortlist: _Shortlist, size: int, asked: Array) -> Array:
        """Fill in these rows' neighbours, and return those of the rows that may have others."""
        positions, distances, beyond = shortlist(asked, size)
        positions, distances = _ordered(positions, distances, rank, zero)
        found.positions[asked], found.distances[asked] = positions[:, :k], distances[:, :k]
        unsure = (beyond <= distances[:, k - 1] * (1 + _TIE) + zero) & np.isfinite(beyond)
        return np.asarray(asked[unsure & (size < len(train))])

    # Single precision is twice as fast, and for most rows it is sure of the shortlist.
    pending, size, precision = np.arange(len(rows)), min(k + 1, len(train)), "f4"
    while len(pending):
        if by_tree:
            shortlist = _from_tree(rows, train)
        elif len(train) <= SMALL_SET and len(rows) * len(train) <= 2**22:
            shortlist = _from_distances(rows, train, groups)
        else:
            shortlist = _from_products(rows, train, groups, precision)
        step = 2**13 // size + 1 if by_tree else _rows_at_once(train)
        asked = (pending[start : start + step] for start in range(0, len(pending), step))
        pending = np.concatenate(in_threads(partial(settle, shortlist, size), asked))
        size, precision = min(2 * size + 4, len(train)), "f8"
    return found


def _rows_at_once(train: Rows) -> int:
    """Few enough for their scores to stay in the cache, and enough for an efficient product."""
    return BAND if train.n_features >= _WIDE else min(max(2**19 // len(train), train.n_features, 64), 2048)


# For some rows and a size: that many candidates each, their distances, and the least distance of any other.
_Shortlist = Callable[[Array, int], tuple[Array, Array, Array]]


def _from_tree(rows: Rows, train: Rows) -> _Shortlist:
    tree = _tree(train)

    def shortlist(asked: Array, size: int) -> tuple[Array, Array, Array]:
        distances, positions = tree.query(rows.X[asked], range(1, size + 1))
        return positions, distances, distances[:, -1]

    return shortlist


@shared
def _tree(train: Rows) -> KDTree:
    return KDTree(train.X, balanced_tree=False)


def _from_distances(rows: Rows, train: Rows, groups: Array | None) -> _Shortlist:
    distances, x_lengths = squared_distances(rows, train), shifted(rows, train)[1]
    error = 16 * np.sqrt(train.n_features + 4) * EPS

    def shortlist(asked: Array, size: int) -> tuple[Array, Array, Array]:
        scores = distances[asked]
        if groups is not None:
            scores[groups[asked, None] == groups] = np.inf
        positions, squared = _least(scores, size)
        beyond = squared.max(axis=1) * (1 - error) - error * x_lengths[asked]
        found, rough = np.sqrt(squared), squared < 1e-3 * x_lengths[asked, None]
        if rows is train:
            rough &= positions != asked[:, None]
        # Only distances that are small beside the rows' lengths have lost digits.
        found[rough] = pair_distances(rows.X, asked[np.nonzero(rough)[0]], train.X, positions[rough])
        return positions, found, np.sqrt(np.maximum(beyond, 0))

    return shortlist


def _from_products(rows: Rows, train: Rows, groups: Array | None, precision: str) -> _Shortlist:
    (X, x_lengths), (Y, y_lengths) = shifted(rows, train), shifted(train, train)
    error = 4 * np.sqrt(train.n_features + 4) * float(np.finfo(precision).eps)
    underflow, unit, products = float(np.finfo(precision).tiny) / error, 1.0, None
    if precision == "f4":
        # Only new rows come again and again, so only for them is the matrix kept.
        right, unit = (_scoring_matrix if rows is train else shared(_scoring_matrix))(train)
        # Among wide rows themselves, symmetry halves the products.
        if rows is train and train.n_features >= _WIDE and len(train) <= 15_000:
            products = Symmetric.filled(len(X), partial(band_products, right[:, :-1]), precision)

    def tiles(asked: Array) -> Iterator[tuple[int, Array]]:
        """|x - y|^2 - |x|^2 for runs of training rows y, each after the position of its first."""
        starts = range(0, len(train), _TILE)
        if precision == "f8":
            left = -2 * X[asked]
            yield from ((at, left @ Y[at : at + _TILE].T + y_lengths[at : at + _TILE]) for at in starts)
            return
        if products is not None:
            scores = products.rows(slice(asked[0], asked[-1] + 1))  # a first round asks for whole bands
            scores *= -0.5
            yield 0, np.add(scores, np.ascontiguousarray(right[:, -1]), out=scores)
            return
        left = np.ones((len(asked), right.shape[1]), precision)
        with np.errstate(over="ignore"):
            np.multiply(X[asked], 1 / unit, out=left[:, :-1], casting="same_kind")
        np.clip(left, -1e18, 1e18, out=left)
        yield from ((at, left @ right[at : at + _TILE].T) for at in starts)

    def shortlist(asked: Array, size: int) -> tuple[Array, Array, Array]:
        best = []
        for start, scores in tiles(asked):
            if groups is not None:
                scores[groups[asked, None] == groups[start : start + scores.shape[1]]] = np.inf
            positions, scores = _least(scores, min(size, scores.shape[1]))
            best.append((positions + start, scores))
        if len(best) > 1:
            candidates, scores = map(np.hstack, zip(*best, strict=True))
            places, scores = _least(scores, size)
            positions = along(candidates, places)
        distances = pair_distances(rows.X, asked[:, None], train.X, positions)
        distances[np.isinf(scores)] = np.inf
        beyond = ((scores.max(axis=1).astype(float) - underflow) * unit**2 + x_lengths[asked]) * (1 - error)
        return positions, distances, np.sqrt(np.maximum(beyond - 3 * error * x_lengths[asked], 0))

    return shortlist


def _scoring_matrix(train: Rows) -> tuple[Array, float]:
    """Rows [-2y, |y|^2], whose product with [x, 1] is |x - y|^2 - |x|^2, in a unit that cannot overflow."""
    Y, lengths = shifted(train, train)
    unit = float(np.sqrt(lengths.max())) or 1.0
    matrix = np.empty((len(Y), Y.shape[1] + 1), np.float32)
    in_blocks(lambda part: np.multiply(Y[part], -2 / unit, out=matrix[part, :-1], casting="same_kind"), Y)
    matrix[:, -1] = lengths / unit**2
    return matrix, unit


def _least(scores: Array, size: int) -> tuple[Array, Array]:
    """The positions and values of each row's `size` least scores, in no order."""
    n, width = scores.shape
    if width < 3 * _FOLD * size:
        positions = np.argpartition(scores, size - 1, axis=1)[:, :size]
        return positions, along(scores, positions)
    # Minima are far cheaper than a partition, and those of `size` sets of columns bound the least scores.
    minima = scores[:, : width // _FOLD * _FOLD].reshape(n, _FOLD, -1).min(axis=1)
    minima.partition(size - 1, axis=1)
    cells = np.flatnonzero(scores <= minima[:, size - 1, None])
    ends = np.searchsorted(cells, np.arange(n + 1) * width)
    slots = ends[:-1, None] + np.arange(np.diff(ends).max(initial=size))
    cells = cells.take(slots, mode="clip")
    passed = np.where(slots < ends[1:, None], scores.take(cells), np.nan)  # NaN is sorted last
    places = np.argsort(passed, axis=1)[:, :size]
    return along(cells, places) % width, along(passed, places)


def along(values: Array, places: Array) -> Array:
    """`np.take_along_axis` for each row, in a third of the time."""
    return np.asarray(values.take(places + np.arange(len(values))[:, None] * values.shape[1]))


def pair_distances(X: Array, starts: Array, Y: Array, ends: Array) -> Array:
    """|X[starts] - Y[ends]|, from the differences, so that a copy is at exactly 0. Positions broadcast."""
    squared, step = np.empty(ends.shape), max(1, 2**17 // (X.shape[1] * prod(ends.shape[1:])))
    for at in range(0, len(ends), step):  # a block stays in the cache
        differences = Y[ends[at : at + step]]
        differences -= X[starts[at : at + step]]
        squared[at : at + step] = np.vecdot(differences, differences)
    return np.sqrt(squared)


def _ordered(positions: Array, distances: Array, rank: Array, zero: float) -> tuple[Array, Array]:
    def arranged(order: Array) -> tuple[Array, Array]:
        return along(positions, order), along(distances, order)

    positions, distances = arranged(np.argsort(distances, axis=1))
    farther = distances[:, 1:] > distances[:, :-1] * (1 + _TIE) + zero
    if farther.all():
        return positions, distances
    levels = np.pad(farther.cumsum(axis=1), ((0, 0), (1, 0)))
    return arranged(np.argsort(levels * len(rank) + rank[positions], axis=1))
