"""Rows that never change, so that whatever is computed from them can be shared."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dimlab.errors import InputError
from dimlab.numerics.sharing import Workspace

Array = NDArray[Any]
EPS = float(np.finfo(float).eps)


class Rows:
    """A read-only matrix `X` with a row per sample, and the workspace that keeps what is derived from it."""

    def __init__(self, X: Array, workspace: Workspace | None = None) -> None:
        self._X = np.asarray(X, dtype=float).view()
        self._X.flags.writeable = False
        self.workspace = workspace or Workspace()
        self._identity = object()

    @property
    def X(self) -> Array:
        return self._X

    @property
    def n_features(self) -> int:
        return int(self.X.shape[1])

    @property
    def original(self) -> "Rows":
        """The rows as the reducer was given them."""
        return self

    @property
    def isometric(self) -> "Rows":
        """Rows at the same distances from each other, whose neighbours may be known already."""
        return self

    def __len__(self) -> int:
        return len(self.X)

    def block(self, part: slice) -> "Rows":
        """Some of the rows, with a workspace of their own."""
        return Rows(self.X[part])

    def sharing_key(self) -> Hashable:
        return self._identity

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows, (self.X,)


class TrainingSet(Rows):
    """The rows that a fit may learn from. It holds no test row."""

    def __init__(self, X: Array, labels: Array | None = None, workspace: Workspace | None = None) -> None:
        super().__init__(X, workspace)
        self._labels = labels

    @property
    def has_labels(self) -> bool:
        return self._labels is not None

    @property
    def labels(self) -> Array:
        """Each row's class, from 0 to `n_classes - 1`. Every class has a row."""
        if self._labels is None:
            raise InputError("This method learns from labels. Call fit(X, y).")
        labels = self._labels.view()
        labels.flags.writeable = False
        return labels

    @cached_property
    def class_sizes(self) -> Array:
        return np.bincount(self.labels)

    @property
    def n_classes(self) -> int:
        return len(self.class_sizes)

    def with_rows(self, X: Array) -> "TrainingSet":
        """The same samples and labels, described by other features."""
        return TrainingSet(X, self._labels, self.workspace)

    def subset(self, positions: Array) -> "TrainingSet":
        """These rows, with their classes numbered anew."""
        labels = None if self._labels is None else np.unique(self._labels[positions], return_inverse=True)[1]
        return TrainingSet(self.X[positions], labels, self.workspace)

    def __reduce__(self) -> tuple[Any, ...]:
        return TrainingSet, (self.X, self._labels)


def blocks(n_rows: int, width: int, cells: int = 2**22) -> Iterator[slice]:
    """Slices of `n_rows` rows, so that a block of `width` columns has about `cells` numbers."""
    step = max(32, cells // max(width, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def unit_length(X: Array) -> Array:
    """Each row divided by its length. A row of zeros stays zero."""
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return np.asarray(X / np.where(lengths > 0, lengths, 1))
