"""The base of kernels."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from dimlab.components.component import Component
from dimlab.errors import NotApplicable
from dimlab.numerics.rows import Array, Rows


class Kernel(Component, ABC):
    """A similarity between two rows. Its parameters are the `kernel.*` keys."""

    is_inner_product: ClassVar[bool] = False  # its feature space is the input space, so no matrix is needed

    @abstractmethod
    def matrix(self, rows: Rows, train: Rows) -> Array:
        """k(x, y) for each x of `rows` and y of `train`. Called only on the result of `fitted`."""

    def fitted(self, train: Rows) -> Self:
        """A copy in which the defaults that depend on the data are filled in."""
        return self

    def matrix_for_centring(self, rows: Rows, train: Rows) -> Array:
        """`matrix`, give or take f(x) + f(y), which centring removes. Override it to save precision."""
        return self.matrix(rows, train)

    def values(self, rows: Rows, train: Rows, centring: bool = False) -> Array:
        """`matrix` or `matrix_for_centring`, checked."""
        with np.errstate(over="ignore", invalid="ignore"):
            values = self.matrix_for_centring(rows, train) if centring else self.matrix(rows, train)
            if not np.isfinite(values.sum()):
                raise NotApplicable(f"{self!r} gives infinity or NaN on these rows. {self.advice(train)}")
        return values

    def advice(self, train: Rows) -> str:
        """What to try when this kernel is useless on `train`."""
        unset: dict[str, Any] = {name: None for name in ("gamma", "sigma") if name in self.settings()}
        gamma = replace(self, **unset).fitted(train).settings().get("gamma")
        if gamma is None or gamma == self.settings()["gamma"]:
            return "Try another kernel, or standardise the data."
        return f"gamma={gamma:.3g}, the default, suits these rows."

    def __call__(self, X: ArrayLike, Y: ArrayLike | None = None) -> Array:
        """The kernel matrix of two arrays, with defaults taken from the second."""
        self.validate()
        rows = Rows(np.asarray(X))
        train = rows if Y is None else Rows(np.asarray(Y))
        with rows.workspace, train.workspace:
            return np.array(self.fitted(train).values(rows, train))
