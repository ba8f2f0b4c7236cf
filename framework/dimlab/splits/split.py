"""A split, and the dealing of rows into stratified folds."""

from dataclasses import dataclass

import numpy as np

from dimlab.numerics.rows import Array


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in the data set."""

    train: Array
    test: Array


def rank_in_class(labels: Array, rng: np.random.Generator | None) -> Array:
    """Each row's place among those of its class, from 0: at random, or else in the order of the rows."""
    order = np.arange(len(labels)) if rng is None else rng.permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    ranks = np.empty(len(labels), dtype=np.intp)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def deal(labels: Array, folds: int, rng: np.random.Generator | None) -> Array:
    """Each row's fold. Classes are dealt one after another, so folds are level in size and in classes."""
    sizes = np.bincount(labels)
    return np.asarray(((sizes.cumsum() - sizes)[labels] + rank_in_class(labels, rng)) % folds)


def testing(is_test: Array) -> Split:
    return Split(np.flatnonzero(~is_test), np.flatnonzero(is_test))
