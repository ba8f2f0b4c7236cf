"""Kernels that fall with a distance."""

from dataclasses import replace
from typing import Self

import numpy as np

from dimlab.authoring import (
    Array,
    InputError,
    Kernel,
    Positive,
    Rows,
    median_squared_distance,
    squared_distances,
)


class RBF(Kernel):
    """exp(-gamma |x-y|^2)

    gamma: by default 1 / the median squared distance of the training rows.
    sigma: another way to give the width: gamma = 1 / sigma^2.
    """

    gamma: Positive | None = None
    sigma: Positive | None = None

    def validate(self) -> None:
        super().validate()
        if self.gamma and self.sigma:
            raise InputError("The rbf kernel has both gamma and sigma, which mean the same. Give only one.")

    def fitted(self, train: Rows) -> Self:
        if self.gamma:
            return self
        return replace(
            self, sigma=None, gamma=self.sigma**-2 if self.sigma else 1 / median_squared_distance(train)
        )

    def matrix(self, rows: Rows, train: Rows) -> Array:
        exponent: Array = squared_distances(rows, train) * -(self.gamma or 1)
        return np.exp(exponent, out=exponent)
