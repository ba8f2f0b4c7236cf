"""The rows on which components are checked."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dimlab.numerics.rows import Array


class Sample(NamedTuple):
    X: Array
    y: Array
    new: Array
    new_y: Array


def sample() -> Sample:
    """Three classes that touch, of unequal size, in 6 positive features. No two distances are equal."""
    rng = np.random.default_rng(1)
    y = rng.permutation(np.repeat([0, 1, 2], [26, 30, 34]))
    means = np.array([[0, 0, 0, 0, 0, 0], [4, 0.5, 0, 1, 0, 0], [1.5, 3.2, 1, 0, 0, 0]])
    X, new = 6 + means[y] + rng.normal(size=(2, len(y), 6)) * [1.1, 0.9, 0.7, 0.55, 0.4, 0.3]
    return Sample(X, y, new, y)


def awkward_samples() -> Iterator[tuple[str, Array, Array]]:
    X, y = sample().X[:30], np.arange(30) % 3
    yield "two rows", X[:2], y[:2]
    yield "one row a class", X[:3], y[:3]
    yield "a class of one row", X, np.append(y[:-1], 3)
    yield "one feature", X[:, :1], y
    yield "more features than rows", X.T, y[:6]
    yield "a constant column", np.column_stack([X, np.ones(30)]), y
    yield "rows on a line", X[:, :1] * [1, 2, 3], y
    yield "identical rows", np.ones((30, 4)), y
    yield "classes that are single points", X[y], y
    yield "copies in different classes", np.repeat(X[:10], 3, axis=0), y
    yield "a row of zeros", np.vstack([X[1:], 0 * X[0]]), y
    yield "a far outlier", np.vstack([X[1:], 1e6 * X[0]]), y
    yield "classes far apart", X + 1e3 * y[:, None], y
    yield "rows at equal distances", np.eye(30), y
