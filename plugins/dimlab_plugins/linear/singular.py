"""The singular value decomposition of the rows as they are."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import svd

from dimlab.authoring import (
    EPS,
    Array,
    Eigenpairs,
    Embedding,
    LinearEmbedding,
    Map,
    NotApplicable,
    Rows,
    TrainingSet,
    Unchanged,
    column_variances,
    inner_products,
    top_eigen,
)


class SVD(LinearEmbedding):
    """Truncated SVD: the top right singular vectors of the rows, with no centring."""

    exempt: ClassVar[Mapping[str, str]] = {
        "origin": "It does not centre, so its axes pass through the origin."
    }

    def embed(self, train: TrainingSet, count: int) -> Embedding:
        if not train.X.any():
            raise NotApplicable("Every training value is 0, so there is nothing to reduce. Check the data.")
        squares, axes = _singular_axes(train, min(count, *train.X.shape))
        return Embedding(train.X @ axes, Map(Unchanged(), axes), squares)

    def describe_fit(self, train: TrainingSet) -> None:
        assert self.eigenvalues_ is not None
        self.singular_values_ = np.sqrt(self.eigenvalues_)
        self.explained_variance_ = self.map_(train).var(axis=0)
        self.explained_variance_ratio_ = self.explained_variance_ / (column_variances(train).sum() or 1)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """The rows of the input space that have these coordinates and lie on the axes."""
        return np.asarray(np.asarray(X) @ self.components_)


def _singular_axes(train: Rows, count: int) -> Eigenpairs:
    X, tall = train.X, len(train) > train.n_features
    squares, vectors = top_eigen(X.T @ X if tall else inner_products(train, train), count)
    if squares[-1] > 1e-8 * squares[0]:
        return Eigenpairs(squares, vectors if tall else X.T @ (vectors / np.sqrt(squares)))
    # Squaring has drowned a wanted axis, as it does far from the origin.
    _, lengths, axes = svd(X, full_matrices=False)
    rank = np.count_nonzero(lengths > max(*X.shape, 100) * EPS * lengths[0])
    return Eigenpairs(lengths[:rank] ** 2, axes[:rank].T)
