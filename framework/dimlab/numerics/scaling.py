"""Classical scaling: coordinates from squared distances, and Nystrom's map for new rows."""

from dataclasses import dataclass

import numpy as np

from dimlab.numerics.eigen import Eigenpairs, top_eigen
from dimlab.numerics.embedding import Embedding
from dimlab.numerics.geodesics import squared_paths
from dimlab.numerics.graphs import Graph
from dimlab.numerics.landmarks import spaced
from dimlab.numerics.maps import Features, Map, Unchanged
from dimlab.numerics.memory import require_square
from dimlab.numerics.rows import Array, Rows, blocks
from dimlab.numerics.sharing import shared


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


def landmark_scaling(train: Rows, lengths: Graph, n_landmarks: int, count: int) -> Eigenpairs:
    """Classical scaling of the geodesics among landmarks, with each row placed by its geodesics to them."""
    unit, marks = lengths.data.mean(), spaced(len(train), n_landmarks)
    squared = _landmark_paths(train, lengths, n_landmarks)
    among = squared[:, marks].astype(float)
    fit = classical_scaling((among + among.T) / 2, Unchanged(), count)
    assert fit.values is not None
    parts = blocks(len(train), n_landmarks)
    coordinates = np.vstack([fit.map(Rows(squared[:, part].T)) for part in parts])
    return Eigenpairs(fit.values * unit**2, (coordinates - coordinates.mean(axis=0)) * unit).first(
        int(np.count_nonzero(fit.values > 1e-5 * fit.values[0]))  # fainter axes are lost in single precision
    )


@shared
def _landmark_paths(train: Rows, lengths: Graph, n_landmarks: int) -> Array:
    return squared_paths(lengths / lengths.data.mean(), spaced(len(train), n_landmarks), np.float32)
