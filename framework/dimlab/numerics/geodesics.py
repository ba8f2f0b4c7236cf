"""Shortest paths along a graph, among the training rows and from new rows."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from dimlab.numerics.graphs import Graph
from dimlab.numerics.maps import Features
from dimlab.numerics.memory import require_square
from dimlab.numerics.neighbours import Neighbours, nearest_training_rows
from dimlab.numerics.rows import Array, Rows, blocks
from dimlab.numerics.sharing import shared


def require_geodesics(train: Rows) -> None:
    """Refuse rows whose geodesics would not fit in memory, before any search for neighbours."""
    require_square(len(train), copies=1.25)


@shared
def squared_geodesics(train: Rows, lengths: Graph) -> Array:
    """The squared length of the shortest path between each two rows, on an undirected graph in one part."""
    paths: Array = csgraph.dijkstra(lengths, directed=True)  # each edge is already there both ways
    return np.square(paths, out=paths)


@dataclass(frozen=True, eq=False)
class Geodesics(Features, kind="geodesics"):
    """A row's squared geodesic to each training row i: min over its links j of length(x, j) + G_ji."""

    train: Rows
    squared: Array  # G^2, the only n x n matrix that a fit keeps
    k: int

    def links(self, rows: Rows) -> Neighbours:
        """The edges by which `rows` enter the graph."""
        return nearest_training_rows(rows, self.train, self.k)

    def __call__(self, rows: Rows) -> Array:
        positions, lengths = self.links(rows)
        shortest = np.full((len(rows), len(self.squared)), np.inf)
        for part in blocks(len(rows), len(self.squared), cells=2**15):
            for column in range(positions.shape[1]):
                paths = self.squared[positions[part, column]]
                np.sqrt(paths, out=paths)
                paths += lengths[part, column, None]
                np.minimum(shortest[part], paths, out=shortest[part])
        return np.asarray(np.square(shortest, out=shortest))
