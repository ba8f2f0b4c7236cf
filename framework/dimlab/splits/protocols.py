"""The ways to draw training and test rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from sklearn.model_selection import check_cv

from dimlab.components.component import Component
from dimlab.components.dataset import Data
from dimlab.components.parameters import Bounds, Fraction
from dimlab.errors import InputError
from dimlab.numerics.rows import Array
from dimlab.splits.split import Split, deal, rank_in_class, testing

Repeats = Annotated[int, Bounds(1, 10_000)]


class Protocol(Component, ABC):
    @abstractmethod
    def splits(self, data: Data, rng: np.random.Generator) -> Sequence[Split]:
        """Raise `InputError` if the data cannot be split this way."""


class KFold(Protocol):
    """Stratified folds: each row is tested once in each repeat.

    folds: the number of folds.
    repeats: how many times the rows are dealt anew.
    shuffle: deal at random; if false, in the order of the rows, once.
    """

    folds: Annotated[int, Bounds(2)] = 5
    repeats: Repeats = 1
    shuffle: bool = True

    def splits(self, data: Data, rng: np.random.Generator) -> list[Split]:
        if self.folds > len(data.y):
            raise InputError(
                f"{data.name} has {len(data.y)} rows, too few for {self.folds} folds. Use fewer."
            )
        deals = [deal(data.labels, self.folds, draw) for draw in _draws(rng, self.repeats, self.shuffle)]
        return [testing(folds == fold) for folds in deals for fold in range(self.folds)]


class Automatic(Protocol):
    """Stratified 5-fold."""

    def splits(self, data: Data, rng: np.random.Generator) -> Sequence[Split]:
        return KFold(folds=min(5, len(data.y))).splits(data, rng)


class PerClass(Protocol):
    """Train on a few rows of each class, and test on the rest.

    train: training rows of each class, as a count or a fraction.
    repeats: the number of random splits.
    shuffle: draw at random; if false, there is one split, on each class's first rows.
    """

    train: Annotated[int, Bounds(1)] | Fraction = 5
    repeats: Repeats = 10
    shuffle: bool = True

    def splits(self, data: Data, rng: np.random.Generator) -> list[Split]:
        sizes = np.bincount(data.labels)
        counts = _share(sizes, self.train) if self.train < 1 else np.full(len(sizes), self.train)
        if self.train >= sizes.min() and self.train >= 1:
            raise InputError(
                f"protocol.train={self.train} leaves class {data.classes.tolist()[sizes.argmin()]!r} of "
                f"{data.name} nothing to test: it has {sizes.min()} rows. Use fewer, or a fraction."
            )
        return _drawn(data, counts, _draws(rng, self.repeats, self.shuffle))


class Holdout(Protocol):
    """Test on a share of each class.

    test: the share.
    repeats: the number of random splits.
    shuffle: draw at random; if false, there is one split, which tests each class's last rows.
    """

    test: Fraction = 0.25
    repeats: Repeats = 1
    shuffle: bool = True

    def splits(self, data: Data, rng: np.random.Generator) -> list[Split]:
        counts = _share(np.bincount(data.labels), 1 - self.test)
        return _drawn(data, counts, _draws(rng, self.repeats, self.shuffle))


class CrossValidator(Protocol):
    """The splits of a scikit-learn `cv` argument."""

    cv: Any
    groups: Any = None

    def splits(self, data: Data, rng: np.random.Generator) -> list[Split]:
        rows = np.arange(len(data.y))
        try:
            pairs = check_cv(self.cv, data.labels, classifier=True).split(data.X, data.labels, self.groups)
            return [Split(rows[np.asarray(train)], rows[np.asarray(test)]) for train, test in pairs]
        except (ValueError, IndexError, TypeError) as error:
            raise InputError(f"cv does not split these {len(rows)} rows: {error}") from None


def _draws(rng: np.random.Generator, repeats: int, shuffle: bool) -> list[np.random.Generator | None]:
    return [rng] * repeats if shuffle else [None]


def _share(sizes: Array, fraction: float) -> Array:
    """That share of each class, to the nearest row, with a row on each side where there are two."""
    return np.asarray(np.maximum(np.minimum(np.floor(sizes * fraction + 0.5), sizes - 1), 1))


def _drawn(data: Data, counts: Array, draws: list[np.random.Generator | None]) -> list[Split]:
    return [testing(rank_in_class(data.labels, draw) >= counts[data.labels]) for draw in draws]


PROTOCOLS: dict[str, type[Component]] = {
    "auto": Automatic,
    "per_class": PerClass,
    "kfold": KFold,
    "holdout": Holdout,
}
