"""Plain relatives of Isomap, on SciPy's shortest paths."""

from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra, minimum_spanning_tree
from scipy.special import softmax
from sklearn.metrics.pairwise import euclidean_distances

from peers.pieces import as_graph, centre, searcher, with_each_solver


def scaling(paths, d, top):
    """Classical scaling, and its map for a new row's positions in the graph and the lengths to them."""
    K = -0.5 * paths**2
    means = centre(K)
    values, vectors = top(K, d)
    values, vectors = values[values > 0], vectors[:, values > 0]

    def enter(positions, lengths):
        new = np.array(
            [(paths[p] + to[:, None]).min(axis=0) for p, to in zip(positions, lengths, strict=True)]
        )
        return (-0.5 * new**2 - means) @ (vectors / np.sqrt(values))

    return vectors * np.sqrt(values), enter


def c_isomap(X, y, task, top):
    search = searcher(X, task.k)
    lengths, positions = search.kneighbors()
    spacings = lengths.mean(axis=1)
    graph = as_graph(positions, lengths / np.sqrt(spacings[:, None] * spacings[positions]))
    coordinates, enter = scaling(dijkstra(graph, directed=False), task.d, top)

    def transform(new):
        lengths, positions = search.kneighbors(new, task.k + 1)
        return enter(positions, lengths / np.sqrt(lengths[:, 1:].mean(axis=1)[:, None] * spacings[positions]))

    return coordinates, transform


def p_isomap(X, y, task, top):
    search, detour = searcher(X, task.k), max(3, round(38 / task.k**0.5))
    graph = as_graph(*search.kneighbors()[::-1])
    graph = graph.maximum(graph.T)
    smoothed = (X + graph.sign() @ X) / (1 + np.diff(graph.indptr))[:, None]
    starts, ends, lengths = sparse.find(sparse.triu(graph))
    parts = np.array_split(np.arange(len(starts)), 1 + len(starts) * X.shape[1] // 2**20)
    moved = np.concatenate([np.linalg.norm(smoothed[starts[p]] - smoothed[ends[p]], axis=1) for p in parts])
    doubts = lengths * moved + 1e-12  # above 0, or the tree would miss the edge

    def edges(values, kept):
        return sparse.csr_array((values[kept], (starts[kept], ends[kept])), shape=graph.shape)

    kept = (doubts <= np.median(doubts)) | (minimum_spanning_tree(edges(doubts, np.s_[:]))[starts, ends] > 0)
    for steps in (detour // 3, detour, detour):
        sources, numbers = np.unique(starts[~kept], return_inverse=True)
        hops = dijkstra(edges(lengths, kept), directed=False, indices=sources, unweighted=True, limit=steps)
        kept[~kept] = hops[numbers, ends[~kept]] <= steps
    paths = dijkstra(edges(lengths, kept), directed=False)
    coordinates, enter = scaling(paths, task.d, top)

    def transform(new):
        lengths, positions = search.kneighbors(new)
        return enter(positions, np.maximum(lengths, paths[positions[:, :1], positions] - lengths[:, :1]))

    return coordinates, transform


def s_isomap(X, y, task, top):
    squared = euclidean_distances(X, squared=True)
    growth = np.exp(np.minimum(squared / squared.mean(), 10))
    lengths = np.where(y[:, None] == y, np.sqrt(1 - 1 / growth), np.sqrt(growth) - 0.5)
    np.fill_diagonal(lengths, np.inf)
    positions = np.argpartition(lengths, task.k)[:, : task.k]
    graph = as_graph(positions, np.take_along_axis(lengths, positions, axis=1)).tolil()
    count, parts = connected_components(graph, directed=False)
    for first, second in combinations([np.flatnonzero(parts == part) for part in range(count)], 2):
        i, j = divmod(squared[np.ix_(first, second)].argmin(), len(second))
        graph[first[i], second[j]] = lengths[first[i], second[j]]
    del squared, growth, lengths
    coordinates, search = (
        scaling(dijkstra(graph.tocsr(), directed=False), task.d, top)[0],
        searcher(X, task.k),
    )

    def transform(new):
        lengths, positions = search.kneighbors(new)
        weights = softmax(-((lengths / (0.2 * lengths[:, :1] + 1e-100)) ** 2), axis=1)
        return np.einsum("ij,ijk->ik", weights, coordinates[positions])

    return coordinates, transform


PEERS = {method.__name__: with_each_solver(method) for method in (c_isomap, p_isomap, s_isomap)}
