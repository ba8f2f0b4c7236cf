"""What the plain SciPy peers share. Each is a function that returns coordinates and a map for new rows."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh
from sklearn.neighbors import NearestNeighbors


class Plain:
    """Such a function as an estimator. It is called with the rows, the labels, the task and `top`."""

    def __init__(self, function, task, top=None):
        self.function, self.task, self.top = function, task, top

    def fit_transform(self, X, y):
        labels = np.unique(y, return_inverse=True)[1]
        coordinates, self.transform = self.function(X, labels, self.task, self.top)
        return coordinates


def top_by_eigh(A, count, B=None):
    """The largest l, in rising order, and their w in A w = l B w."""
    return eigh(A, B, subset_by_index=(max(0, len(A) - count), len(A) - 1), check_finite=False)


def top_by_arpack(A, count, B=None):
    if count >= len(A) - 1:
        return top_by_eigh(A, count, B)
    return eigsh(A, count, B, which="LA", tol=1e-9, v0=np.random.default_rng(0).normal(size=len(A)))


def with_each_solver(function, square=True):
    """The settings of a plain peer. It is `square` if its eigenproblem is of rows by rows."""

    def settings(task):
        full = {"SciPy eigh": Plain(function, task, top_by_eigh)} if task.small or not square else {}
        return full | {"SciPy arpack": Plain(function, task, top_by_arpack)}

    return settings


def searcher(X, k):
    return NearestNeighbors(n_neighbors=k).fit(X)


def as_graph(positions, values):
    """A row of `values` for each row, at the columns `positions`."""
    n, k = positions.shape
    return sparse.csr_array((values.ravel(), positions.ravel(), np.arange(n + 1) * k), shape=(n, n))


def barycentres(rows, X, positions):
    """LLE's weights of each of `rows` on its `positions` in X."""
    n, k = positions.shape
    grams, step = np.empty((n, k, k)), max(1, 2**20 // (k * X.shape[1]))
    for start in range(0, n, step):
        offsets = X[positions[start : start + step]] - rows[start : start + step, None]
        grams[start : start + step] = offsets @ offsets.mT
    grams += 1e-3 * np.einsum("ijj->i", grams)[:, None, None] * np.eye(k)
    weights = np.linalg.solve(grams, np.ones((n, k, 1)))[..., 0]
    return weights / weights.sum(axis=1, keepdims=True)


def centre(K):
    """Centre a symmetric matrix in place, and return the column means that it had."""
    means = K.mean(axis=0)
    K -= means
    K -= (means - means.mean())[:, None]
    return means


def indicators(y):
    return np.eye(y.max() + 1)[y]
