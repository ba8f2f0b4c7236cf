"""Plain spectral embeddings of a dense matrix of affinities, with Nystrom's map."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.preprocessing import normalize

from peers.pieces import with_each_solver


def normalised(A):
    """Make A into D^-1/2 A D^-1/2, and return the roots of the degrees as a column."""
    roots = np.sqrt(A.sum(axis=1, keepdims=True))
    A /= roots
    A /= roots.T
    return roots


def clustering(A, affinities, d, top):
    roots = normalised(A)
    values, vectors = top(A, d)
    weights = vectors / roots / values
    return normalize(vectors), lambda new: normalize(affinities(new) @ weights)


def njw(X, y, task, top):
    A = rbf_kernel(X, gamma=task.gamma)
    return clustering(A, lambda new: rbf_kernel(new, X, gamma=task.gamma), task.d, top)


def self_tuning(X, y, task, top):
    def affinities(rows, scales=None):
        squared = euclidean_distances(rows, X, squared=True)
        own = np.sqrt(np.partition(squared, 7)[:, 7])
        squared /= -own[:, None]
        squared /= own if scales is None else scales
        return np.exp(squared, out=squared), own

    A, scales = affinities(X)
    return clustering(A, lambda new: affinities(new, scales)[0], task.d, top)


def diffusion_map(X, y, task, top):
    A = rbf_kernel(X, gamma=task.gamma)
    density = A.sum(axis=1)
    A /= density
    A /= density[:, None]
    roots = normalised(A)
    values, vectors = top(A, task.d + 1)
    modes = vectors[:, :-1] / roots * np.linalg.norm(roots)

    def transform(new):
        steps = rbf_kernel(new, X, gamma=task.gamma) / density
        return steps @ modes / steps.sum(axis=1, keepdims=True)

    return modes * values[:-1], transform


def wkpca(X, y, task, top):
    K = rbf_kernel(X, gamma=task.gamma)
    shares = normalize([1 / K.sum(axis=1)], "l1")[0]
    means, roots = K @ shares, np.sqrt(shares)[:, None]
    K -= means
    K -= (means - shares @ means)[:, None]
    K *= roots
    K *= roots.T
    values, vectors = top(K, task.d)
    weights = roots * vectors / np.sqrt(values)
    return (
        vectors * np.sqrt(values) / roots,
        lambda new: rbf_kernel(new, X, gamma=task.gamma) @ weights - means @ weights,
    )


PEERS = {method.__name__: with_each_solver(method) for method in (njw, self_tuning, diffusion_map, wkpca)}
