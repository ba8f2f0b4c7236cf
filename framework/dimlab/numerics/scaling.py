"""Classical scaling: coordinates from squared distances, and Nystrom's map for new rows."""

from dataclasses import dataclass

import numpy as np

from dimlab.numerics.eigen import top_eigen
from dimlab.numerics.embedding import Embedding
from dimlab.numerics.maps import Features, Map
from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import Array


@dataclass(frozen=True, eq=False)
class DoublyCentred:
    """-H S H / 2, with H = I - 11'/n: the inner products of points whose squared distances are S."""

    squared: Array

    def __len__(self) -> int:
        return len(self.squared)

    def times(self, rows: Array) -> Array:
        product = (rows - rows.mean(axis=1, keepdims=True)) @ self.squared
        return np.asarray((product.mean(axis=1, keepdims=True) - product) / 2)

    def dense(self) -> Array:
        require_square(len(self), copies=3)
        means = self.squared.mean(axis=0)
        products: Array = self.squared - means
        products -= (means - means.mean())[:, None]
        products *= -0.5
        return products


def classical_scaling(squared: Array, features: Features, count: int) -> Embedding:
    """Up to `count` axes for these squared distances. `features` gives a new row's to the same points."""
    means = squared.mean(axis=0)
    values, vectors = top_eigen(DoublyCentred(squared), count, positive=True, scale=means.max())
    # Weights that sum to 0 centre a new row's squared distances.
    weights = (vectors.mean(axis=0) - vectors) / (2 * np.sqrt(values))
    return Embedding(vectors * np.sqrt(values), Map(features, weights, means @ weights), values)
