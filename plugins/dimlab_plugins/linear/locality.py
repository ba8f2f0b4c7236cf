"""Projections that keep neighbours together."""

from typing import Literal

import numpy as np
from scipy import sparse

from dimlab.authoring import (
    Array,
    Count,
    Eigenpairs,
    Graph,
    LinearEmbedding,
    NonNegative,
    Objective,
    Positive,
    RidgedEmbedding,
    Span,
    degrees,
    edge_lengths,
    heat_weights,
    laplacian,
    neighbour_graph,
    reconstruction_weights,
    same_class_neighbours,
    scatter,
    top_eigen,
    total_scatter,
    undirected,
)


def _locality(train: Span, weights: Graph) -> tuple[Array, Array]:
    """X'DX, about the mean that the degrees weight, and X'LX. The degrees are scaled to sum to 1."""
    mass = degrees(weights)
    X = train.X - np.average(train.X, axis=0, weights=mass)
    X *= np.sqrt(mass / mass.sum())[:, None]
    return X.T @ X, scatter(train, laplacian(weights) / (2 * mass.sum()))


class NeighbourProjection(LinearEmbedding):
    """
    n_neighbors: how many nearest rows each row is joined to.
    ridge: added to the diagonal of the scatter among neighbours, in units of its mean eigenvalue; `auto` is
        larger where there are fewer rows for each direction in which neighbours differ.
    """

    n_neighbors: Count = 5
    ridge: NonNegative | Literal["auto"] = "auto"


class LPP(NeighbourProjection):
    """Locality preserving projections: the linear form of Laplacian eigenmaps.

    t: an edge of length d has the weight exp(-d^2 / t); by default, the mean of d^2 over the edges.
    """

    t: Positive | None = None

    def objective(self, train: Span) -> Objective:
        weights = heat_weights(neighbour_graph(train, self.n_neighbors), self.t)
        return Objective(*_locality(train, weights), self.ridge, use_labels=False)


class OLPP(LPP):
    """Orthogonal LPP: each unit axis is the best of those at right angles to the axes before it."""

    def axes(self, train: Span, count: int) -> Eigenpairs:
        # In the basis of all LPP's axes the ratio is a'Ma / a'a, and each new axis bars one direction.
        ratios, basis = super().axes(train, train.n_features)
        matrix, barred = np.diag(ratios), np.empty((len(ratios), 0))
        values, axes = np.empty(0), np.empty((len(basis), 0))
        while len(values) < min(count, len(ratios)):
            best, mixtures = top_eigen(matrix, 1)  # more than one, if they tie
            new = _orthonormal(basis @ mixtures, beside=axes)
            values, axes = np.append(values, best), np.hstack([axes, new])
            normals = _orthonormal(basis.T @ new, beside=barred)
            barred = np.hstack([barred, normals])
            # Project them out of M, and give them a negative eigenvalue, so that they never win again.
            image = matrix @ normals
            image -= normals @ (normals.T @ image - ratios[0] * np.eye(len(best))) / 2
            matrix -= np.hstack([normals, image]) @ np.hstack([image, normals]).T
        return Eigenpairs(values, axes)


def _orthonormal(columns: Array, beside: Array) -> Array:
    for _ in range(2):  # the second pass removes the rounding error of the first
        columns = np.linalg.qr(columns - beside @ (beside.T @ columns))[0]
    return columns


class SLPP(RidgedEmbedding):
    """Supervised LPP: edges join rows of the same class only.

    n_neighbors: how many nearest rows of its class each row is joined to.
    t: an edge of length d has the weight exp(-d^2 / t); by default, the mean of d^2 over the edges.
    """

    n_neighbors: Count = 10
    t: Positive | None = None

    def objective(self, train: Span) -> Objective:
        graph = undirected(same_class_neighbours(train, self.n_neighbors))
        weights = heat_weights(edge_lengths(train, graph), self.t) if graph.nnz else graph
        # A row alone in its class is its own neighbour, or that class would count for nothing.
        loops = sparse.diags_array(train.class_sizes[train.labels] == 1, dtype=float)
        return Objective(*_locality(train, weights + loops), self.ridge)


class NPE(NeighbourProjection):
    """Neighbourhood preserving embedding: the linear form of LLE.

    reg: the ridge on each row's reconstruction weights, as a share of the trace of its local Gram matrix.
    """

    reg: NonNegative = 1e-3

    def objective(self, train: Span) -> Objective:
        errors = train.X - reconstruction_weights(train, self.n_neighbors, self.reg) @ train.X
        return Objective(total_scatter(train), errors.T @ errors / len(train), self.ridge, use_labels=False)
