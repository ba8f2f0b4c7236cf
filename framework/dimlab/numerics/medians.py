"""The median distance between rows, without ordering all the distances."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from dimlab.numerics.distances import lower_distances
from dimlab.numerics.rows import Array, Rows
from dimlab.numerics.sharing import shared
from dimlab.numerics.symmetric import WORTH_COMPILING, Symmetric
from dimlab.numerics.threads import in_threads


def typical(distances: Array | Symmetric) -> float:
    """The median of a square matrix of distances, over the pairs of rows that differ; 1 if none do."""
    matrix = Symmetric(distances) if isinstance(distances, np.ndarray) else distances
    pieces = [piece for piece in matrix.below_diagonal() if piece.size]
    each = in_threads if len(matrix) >= WORTH_COMPILING else map
    # Copies come out at rounding level, not at 0. The mean stands in for the scale of that rounding.
    floor = 1e-12 * sum(each(np.sum, pieces)) / max(sum(map(np.size, pieces)), 1)
    count = int(sum(each(lambda piece: np.count_nonzero(piece > floor), pieces)))
    if not count:
        return 1.0
    for low, high in [*_brackets(pieces, floor, count), (floor, np.inf)]:
        counts, parts = zip(*each(partial(_split, low, high), pieces), strict=True)
        middle, inside = np.array([count - 1, count]) // 2 - (count - sum(counts)), np.concatenate(parts)
        if middle.min() >= 0 and middle.max() < len(inside):
            break
    inside.partition(middle)
    return float(inside[middle].mean())


def _brackets(pieces: list[Array], floor: float, count: int) -> Iterator[tuple[float, float]]:
    """Bounds that probably hold the median, so that only the few distances between them are ordered."""
    if count > 10**5:
        sample = np.concatenate([piece.flat[:: count // 20_000 | 1] for piece in pieces])
        if len(sample := np.sort(sample[sample > floor])):
            yield np.nextafter(sample[len(sample) * 12 // 25], 0), sample[len(sample) * 13 // 25]


def _split(low: float, high: float, values: Array) -> tuple[int, Array]:
    """How many values are above `low`, and those of them that are not above `high`."""
    above = values > low
    return int(np.count_nonzero(above)), values[above & (values <= high)]


@shared
def median_squared_distance(train: Rows) -> float:
    """The `typical` squared distance between rows, which gives a width in the data's own units."""
    return typical(lower_distances(train))
