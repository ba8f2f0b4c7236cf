"""What each reducer is timed against: scikit-learn with each of its solvers, or plain dense SciPy."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import pdist
from sklearn import manifold
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline

import dimlab

NEIGHBOURS = 10
SMALL = 2000  # above this many rows, the dense solvers are known to lose, and take minutes


def solvers(make, key, names, dense=()):
    return lambda n, d, gamma: {
        s: make(d, gamma).set_params(**{key: s}) for s in (*names, *dense * (n <= SMALL))
    }


def local(method, k):
    def make(d, gamma):
        return manifold.LocallyLinearEmbedding(n_components=d, n_neighbors=k, method=method, random_state=0)

    return solvers(make, "eigen_solver", ["arpack"], ["dense"])


def classical_mds(n, d, gamma):
    """Kernel PCA of inner products is the same method, with a choice of solvers."""
    exact = {"ClassicalMDS": manifold.ClassicalMDS(d)} if n <= SMALL else {}
    return exact | {
        f"KernelPCA {s}": KernelPCA(d, eigen_solver=s, random_state=0) for s in ("arpack", "randomized")
    }


OWN_PEERS = {
    "pca": solvers(
        lambda d, _: PCA(d, random_state=0),
        "svd_solver",
        ["covariance_eigh", "arpack", "randomized"],
        ["full"],
    ),
    "svd": solvers(lambda d, _: TruncatedSVD(d, random_state=0), "algorithm", ["arpack", "randomized"]),
    "lda": solvers(lambda d, _: LinearDiscriminantAnalysis(n_components=d), "solver", ["svd", "eigen"]),
    "kpca": solvers(
        lambda d, gamma: KernelPCA(d, kernel="rbf", gamma=gamma, random_state=0),
        "eigen_solver",
        ["arpack", "randomized"],
        ["dense"],
    ),
    "mds": classical_mds,
    "metric_mds": lambda n, d, _: (
        {"SMACOF": manifold.MDS(d, init="classical_mds", n_init=1)} if n <= SMALL else {}
    ),
    "isomap": solvers(
        lambda d, _: manifold.Isomap(n_components=d, n_neighbors=NEIGHBOURS),
        "eigen_solver",
        ["arpack"],
        ["dense"],
    ),
    "lle": local("standard", NEIGHBOURS),
    "hessian_lle": local("hessian", 12),
    "ltsa": local("ltsa", 12),
    "laplacian": solvers(
        lambda d, _: manifold.SpectralEmbedding(d, n_neighbors=NEIGHBOURS, random_state=0),
        "eigen_solver",
        ["arpack", "lobpcg"],
    ),
}


class Scatters(TransformerMixin, BaseEstimator):
    """MMC, or with a ridge LDA, from the two scatter matrices written out."""

    def __init__(self, n_components, ridge=None):
        self.n_components, self.ridge = n_components, ridge

    def fit(self, X, y):
        self.mean_ = X.mean(axis=0)
        means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])[
            np.unique(y, return_inverse=True)[1]
        ]
        between, within = np.cov(means.T, bias=True), np.cov((X - means).T, bias=True)
        if self.ridge is None:
            vectors = eigh(between - within)[1]
        else:
            vectors = eigh(between, within + self.ridge * within.diagonal().mean() * np.eye(len(within)))[1]
        self.axes_ = vectors[:, ::-1][:, : self.n_components]
        return self

    def transform(self, X):
        return (X - self.mean_) @ self.axes_


class Walk(BaseEstimator):
    """NJW's features, or a diffusion map with alpha = 0, from a full eigendecomposition."""

    def __init__(self, n_components, gamma, unit_rows):
        self.n_components, self.gamma, self.unit_rows = n_components, gamma, unit_rows

    def fit_transform(self, X, y):
        affinities = rbf_kernel(X, gamma=self.gamma)
        roots = np.sqrt(affinities.sum(axis=1))[:, None]
        vectors = eigh(
            affinities / roots / roots.T, subset_by_index=(len(X) - self.n_components - 1, len(X) - 1)
        )[1]
        if self.unit_rows:
            return vectors[:, 1:] / np.linalg.norm(vectors[:, 1:], axis=1, keepdims=True)
        return vectors[:, :-1] / roots


def in_feature_space(gamma, method):
    return make_pipeline(KernelPCA(kernel="rbf", gamma=gamma, remove_zero_eig=True), method)


PLAIN_PEERS = {
    "mmc": lambda d, gamma: make_pipeline(PCA(1 - 1e-12, svd_solver="full"), Scatters(d)),
    "kmmc": lambda d, gamma: in_feature_space(gamma, Scatters(d)),
    "kfda": lambda d, gamma: in_feature_space(gamma, Scatters(d, ridge=0.1)),
    "njw": lambda d, gamma: Walk(d, gamma, unit_rows=True),
    "diffusion_map": lambda d, gamma: Walk(d, gamma, unit_rows=False),
}


def contenders(method, X, y, d):
    """Our reducer, and its peers by setting, all asked for the same thing."""
    gamma = 1 / np.median(pdist(X[:200], "sqeuclidean"))
    d = min(d, len(np.unique(y)) - 1) if method in ("lda", "kfda") else d
    d = 2 if method in ("hessian_lle", "ltsa", "metric_mds", "nonmetric_mds") else d
    ours = dimlab.make_reducer(method, n_components=d)
    settings = {"kernel": dimlab.make_kernel("rbf", gamma=gamma), "sigma": (2 * gamma) ** -0.5}
    settings |= {
        "lda": {"ridge": 0},
        "kfda": {"ridge": 0.1},
        "diffusion_map": {"alpha": 0},
        **{name: {"n_neighbors": NEIGHBOURS} for name in ("isomap", "lle", "laplacian")},
        **{name: {"n_neighbors": 12} for name in ("hessian_lle", "ltsa")},
    }.get(method, {})
    ours.set_params(**{key: value for key, value in settings.items() if key in ours.get_params()})
    if method in PLAIN_PEERS:
        return ours, {"SciPy": PLAIN_PEERS[method](d, gamma)} if len(X) <= SMALL else {}
    peers = OWN_PEERS.get(method, lambda *_: {})(len(X), d, gamma)
    # A matrix of features by features is hopeless on wide data.
    return ours, {s: p for s, p in peers.items() if X.shape[1] <= 2000 or not s.endswith(("eigh", "eigen"))}
