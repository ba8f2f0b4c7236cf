"""The bases of protocols, and the one that wraps scikit-learn's splitters."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from sklearn.model_selection import check_cv

from dimlab.components.component import Component
from dimlab.components.dataset import Data
from dimlab.components.parameters import Bounds
from dimlab.errors import InputError
from dimlab.numerics.rows import Array
from dimlab.splits.split import Split

Folds = Annotated[int, Bounds(2)]
Repeats = Annotated[int, Bounds(1, 10_000)]


class Protocol(Component, ABC):
    @abstractmethod
    def splits(self, data: Data, rng: np.random.Generator) -> Sequence[Split]:
        """Raise `InputError` if the data cannot be split this way."""


class Drawn(Protocol):
    """
    split_copies: let identical rows fall on both sides of a split, which flatters the scores.
    """

    split_copies: bool = False

    @abstractmethod
    def draw(self, data: Data, sets: Array, rng: np.random.Generator) -> Iterable[Split]:
        """Splits that keep rows with the same number in `sets` together, as far as they can."""

    def splits(self, data: Data, rng: np.random.Generator) -> Sequence[Split]:
        sets = np.arange(len(data.y)) if self.split_copies else data.copy_sets
        splits = [
            replace(split, test=split.test[~np.isin(sets[split.test], sets[split.train], kind="table")])
            for split in self.draw(data, sets, rng)
        ]
        if sets.max() + 1 < len(sets) and not all(len(split.test) for split in splits):
            raise InputError(
                f"{data.name} has only {sets.max() + 1} distinct rows, so no test row of a split differs "
                "from its training rows. Use fewer folds or training rows, or protocol.split_copies=true."
            )
        return splits


class CrossValidator(Protocol):
    """The splits of a scikit-learn `cv` argument."""

    cv: Any
    groups: Any = None

    def splits(self, data: Data, rng: np.random.Generator) -> list[Split]:
        rows = np.arange(len(data.y))
        groups = None if self.groups is None else np.asarray(self.groups)
        try:
            pairs = check_cv(self.cv, data.labels, classifier=True).split(data.X, data.labels, groups)
            return [Split(rows[np.asarray(train)], rows[np.asarray(test)], groups) for train, test in pairs]
        except (ValueError, IndexError, TypeError) as error:
            raise InputError(f"cv does not split these {len(rows)} rows: {error}") from None
