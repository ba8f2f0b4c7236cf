"""Nearest training rows at every dimension of a curve, for the price of the largest alone."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.blas import dgemm

from dimlab.numerics.distances import central_point
from dimlab.numerics.rows import Array, blocks


def nearest_by_dimension(train: Array, rows: Array, dims: Sequence[int], k: int, cosine: bool) -> Array:
    """Positions of shape (dims, rows, k), nearest first, judged on the first d columns for each d."""
    if not cosine:
        origin = central_point(train)
        train, rows = train - origin, rows - origin
    starts = [0, *dims[:-1]]
    halves = np.add.reduceat(train[:, : dims[-1]] ** 2, starts, axis=1).T / 2
    # Euclidean: the nearest y has the least |y|^2 / 2 - x.y. Each step of the curve adds its columns to
    # that sum in one product, whose last term is 1 times the step's share of |y|^2 / 2.
    stops = np.asarray(dims)
    left = np.insert(-rows[:, : dims[-1]].T, stops, 0 if cosine else 1, axis=0)
    right = np.insert(train[:, : dims[-1]].T, stops, halves, axis=0)
    right = np.ascontiguousarray(right)
    steps = [slice(start + i, stop + i + 1) for i, (start, stop) in enumerate(zip(starts, dims, strict=True))]
    if cosine:
        lengths = np.sqrt(halves.cumsum(axis=0))
        inverse_lengths = 1 / np.where(lengths > 0, lengths, 1)
    nearest = np.empty((len(dims), len(rows), k), dtype=np.intp)
    # A block that is updated many times should stay in the cache; one that is not should be tall.
    for block in blocks(len(rows), len(train), cells=2**16 if len(dims) > 2 else 2**21):
        columns = np.ascontiguousarray(left[:, block])
        sums = np.zeros((columns.shape[1], len(train)))
        for index, step in enumerate(steps):
            dgemm(1.0, right[step].T, columns[step].T, 1.0, sums.T, 0, 1, 1)
            nearest[index, block] = smallest(sums * inverse_lengths[index] if cosine else sums, k)
    return nearest


def smallest(scores: Array, k: int) -> Array:
    """The positions of each row's `k` least scores, least first. Of equal scores the first wins."""
    if k == 1:
        return np.asarray(scores.argmin(axis=1)[:, None])
    if k > 32:
        return np.argsort(scores, axis=1, kind="stable")[:, :k]
    # A few vectorised scans beat one partition.
    scores, rows = scores.copy(), np.arange(len(scores))
    positions = np.empty((len(scores), k), dtype=np.intp)
    for rank in range(k):
        positions[:, rank] = scores.argmin(axis=1)
        scores[rows, positions[:, rank]] = np.inf
    return positions
