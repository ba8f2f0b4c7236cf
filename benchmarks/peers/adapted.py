"""The estimators that dimlab only wraps, run by themselves."""

from importlib.util import find_spec

import numpy as np
from scipy.optimize import nnls
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import NMF, PCA, FactorAnalysis, FastICA
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection

from peers.pieces import Plain, indicators, searcher


def ica(task):
    return {s: FastICA(task.d, whiten_solver=s, random_state=0) for s in ["eigh"] * task.narrow + ["svd"]}


def factor_analysis(task):
    model = FactorAnalysis(task.d, noise_variance_init=np.full(task.features, 0.5), random_state=0)
    return {"FactorAnalysis": make_pipeline(StandardScaler(), model)}


def pls(X, y, task, top):
    model = PLSRegression(task.d).fit(X, indicators(y))
    return model.x_scores_, model.transform


def nmf(X, y, task, top):
    """NMF's own coordinates stop short of the least squares on its parts, so those are solved for."""
    parts = NMF(task.d, max_iter=50, random_state=0).fit(X / X.max()).components_
    basis, triangle = np.linalg.qr(parts[parts.any(axis=1)].T)

    def transform(rows):
        return np.array([nnls(triangle, row, maxiter=100 * task.d)[0] for row in rows @ basis])

    return transform(X), transform


def nca(X, y, task, top):
    """On the rows that the adapter gives it: leading principal components, with near rows about 1 apart."""
    count = min(task.features, max(task.d, (len(X) - y.max() - 1) // 4))
    pca = PCA(count, svd_solver="covariance_eigh" if task.features < len(X) else "full")
    leading = pca.fit_transform(X)
    unit = np.median(searcher(X, 1).kneighbors()[0]) * np.sqrt(pca.explained_variance_ratio_.sum())
    model = NeighborhoodComponentsAnalysis(task.d, random_state=0)
    model.fit(np.round(leading / unit * 2**20) / 2**20, y)  # the descent would magnify the last digits
    return model.transform(leading / unit), lambda new: model.transform(pca.transform(new) / unit)


def umap(task):
    from umap import UMAP

    return {"UMAP": UMAP(n_components=task.d, random_state=0, n_jobs=1)}


def tsne(task):
    from openTSNE.sklearn import TSNE

    return {"openTSNE": TSNE(task.d, random_state=0)}


PEERS = {
    "ica": ica,
    "factor_analysis": factor_analysis,
    "random_projection": lambda task: {"Gaussian": GaussianRandomProjection(task.d, random_state=0)},
    "select_k_best": lambda task: {"SelectKBest": SelectKBest(k=task.d)},
    "pls": lambda task: {"PLSRegression": Plain(pls, task)},
    "nmf": lambda task: {"NMF": NMF(task.d, max_iter=50, random_state=0), "NMF, nnls": Plain(nmf, task)},
    "nca": lambda task: {"PCA, NCA": Plain(nca, task)},
} | {peer.__name__: peer for peer, package in ((umap, "umap"), (tsne, "openTSNE")) if find_spec(package)}
