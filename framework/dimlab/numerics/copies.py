"""An order of the rows that depends on their values alone, and the copies that it brings together."""

import numpy as np

from dimlab.numerics.rows import Array, Rows, TrainingSet, blocks
from dimlab.numerics.sharing import shared


class _InOrder(TrainingSet):
    """Rows that are known to be in canonical order."""

    is_private = True


@shared
def _places(train: Rows) -> Array:
    """Each row's place along one fixed, irregular direction. Units and origin keep their order."""
    direction = np.random.default_rng(0).normal(size=train.n_features)
    if train.is_sparse:
        return np.asarray(train.stored @ direction)
    # Unlike BLAS, einsum rounds equal rows alike.
    origin, width = train.block(slice(1)).X, train.n_features
    parts = (train.block(part).X - origin for part in blocks(len(train), width, cells=2**16))
    return np.concatenate([np.einsum("ij,j->i", part, direction) for part in parts])


@shared
def canonical_rank(train: Rows) -> Array:
    """Each row's rank in that order. It breaks ties, so that no fit depends on the order of its rows."""
    if isinstance(train, _InOrder):
        return np.arange(len(train))
    labels = [train.labels] if isinstance(train, TrainingSet) and train.has_labels else []
    return np.argsort(np.lexsort([*labels, _places(train.original)]))


@shared
def distinct_positions(train: Rows) -> tuple[Array, Array]:
    """One position for each set of equal rows, in canonical order, and the number of each row's set."""
    rank = canonical_rank(train)
    order = np.argsort(rank)
    rows, places = train.original, _places(train.original)[order]
    is_new = np.append(True, places[1:] != places[:-1])
    suspects = np.flatnonzero(~is_new)
    for part in blocks(len(suspects), rows.n_features):
        at = suspects[part]
        is_new[at] = (rows.block(order[at]).X != rows.block(order[at - 1]).X).any(axis=1)
    return order[is_new], (is_new.cumsum() - 1)[rank]


@shared
def distinct_rows(train: TrainingSet) -> TrainingSet:
    """One of each set of equal rows, in canonical order. Copies that differ in class take the first class."""
    rows = train.subset(distinct_positions(train)[0])
    return _InOrder(rows.X, rows._labels, rows.workspace)
