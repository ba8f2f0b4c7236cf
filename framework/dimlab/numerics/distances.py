"""Inner products and Euclidean distances that stay right far from the origin."""

import numpy as np

from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import Array, Rows
from dimlab.numerics.sharing import shared
from dimlab.numerics.threads import in_blocks

SMALL_SET = 1000


def central_point(X: Array) -> Array:
    """A point amid the rows: the median of a few of them.

    Unlike the mean, it is made of the data's own values, so whole numbers stay whole when it is
    subtracted, and an outlier does not move it.
    """
    sample = np.sort(X[:: max(1, len(X) // 9)], axis=0)
    return np.asarray(sample[len(sample) // 2])


def squared_lengths(X: Array) -> Array:
    """|x|^2 for each row."""
    return np.asarray(np.einsum("ij,ij->i", X, X))


@shared
def mean_row(train: Rows) -> Array:
    """The mean of the rows."""
    if train.is_lazy and not train.is_sparse:
        return np.asarray(sum(block.X.sum(axis=0) for _, block in train.blocks()) / np.float64(len(train)))
    return np.asarray(np.ones(len(train)) @ (train.stored if train.is_sparse else train.X) / len(train))


@shared
def centred(rows: Rows, train: Rows) -> Array:
    """`rows` less the mean of `train`."""
    return np.asarray(rows.X - mean_row(train))


@shared
def inner_products(rows: Rows, train: Rows) -> Array:
    """x . y for each x of `rows` and y of `train`."""
    return np.asarray(rows.X @ train.X.T)


@shared
def centred_products(rows: Rows, train: Rows) -> Array:
    """(x - m) . (y - m), with m the mean of `train`."""
    return np.asarray(centred(rows, train) @ centred(train, train).T)


@shared
def _origin(train: Rows) -> Array | None:
    """A point amid the rows, unless 0 is near enough that moving them would gain little precision."""
    point, sample = central_point(train.X), train.X[:: max(1, len(train) // 9)]
    return point if point @ point > 16 * np.sort(squared_lengths(sample - point))[len(sample) // 2] else None


@shared
def shifted(rows: Rows, train: Rows) -> tuple[Array, Array]:
    """`rows` measured from a point near `train`, and their squared lengths."""
    X = rows.X if (origin := _origin(train)) is None else rows.X - origin
    return X, squared_lengths(X)


@shared
def squared_distances(rows: Rows, train: Rows) -> Array:
    """|x - y|^2 for each x of `rows` and y of `train`."""
    if rows is train:
        require_square(len(train), copies=3)
    (X, x_lengths), (Y, y_lengths) = shifted(rows, train), shifted(train, train)
    if X.shape[1] <= 64:  # one product of [-2x, |x|^2, 1] and [y, 1, |y|^2] is cheaper than further passes
        left = np.column_stack([-2 * X, x_lengths, np.ones(len(X))])
        distances: Array = left @ np.column_stack([Y, np.ones(len(Y)), y_lengths]).T
        np.abs(distances, out=distances)
    else:
        distances = X @ Y.T

        def finish(part: slice) -> None:
            block = distances[part]
            block *= -2
            block += x_lengths[part, None]
            block += y_lengths
            np.abs(block, out=block)

        in_blocks(finish, distances)
    if rows is train:
        np.fill_diagonal(distances, 0)
    return distances


@shared
def small_set_distances(train: Rows) -> Array | None:
    """`squared_distances` of a few wide rows, if even the least is precise. They spare many passes."""
    if len(train) > SMALL_SET or train.n_features < 64:
        return None
    distances = squared_distances(train, train)
    is_precise = np.count_nonzero(distances < 1e-5 * shifted(train, train)[1].max()) == len(train)
    return distances if is_precise else None


def typical(distances: Array) -> float:
    """The median of a square matrix of distances, over the pairs of rows that differ; 1 if none do."""
    pairs = np.concatenate([row[:index] for index, row in enumerate(distances)])
    # Copies come out at rounding level, not at 0. The mean stands in for the scale of that rounding.
    pairs = pairs[pairs > 1e-12 * pairs.mean()] if len(pairs) else pairs
    return float(np.median(pairs, overwrite_input=True)) if len(pairs) else 1.0


@shared
def median_squared_distance(train: Rows) -> float:
    """The `typical` squared distance between rows, which gives a width in the data's own units."""
    return typical(squared_distances(train, train))
