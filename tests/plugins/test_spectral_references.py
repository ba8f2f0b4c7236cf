"""The spectral embeddings against their dense formulas, and against scikit-learn."""

import numpy as np
import pytest
from scipy import linalg
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles
from sklearn.manifold import SpectralEmbedding
from sklearn.preprocessing import normalize

from dimlab import DimlabWarning, compare, make_classifier, make_kernel, make_reducer
from textbook import assert_same_axes, classes

X, y, NEW = classes(4)
BOTH = np.vstack([X, NEW])
SQUARED = cdist(BOTH, X, "sqeuclidean")
n = len(X)


def embedded(name, **settings):
    reducer = make_reducer(name, n_components=5, **settings)
    return np.vstack([reducer.fit_transform(X), reducer.transform(NEW)])


def unit_eigenvectors(A):
    degrees = A.sum(axis=1)
    normalised = A / np.sqrt(np.outer(degrees, degrees[:n]))
    values, vectors = linalg.eigh(normalised[:n])
    return normalize((normalised @ vectors / values)[:, :-6:-1])


def test_njw_follows_its_formula():
    assert_same_axes(embedded("njw", sigma=1.5), unit_eigenvectors(np.exp(-SQUARED / (2 * 1.5**2))))


@pytest.mark.parametrize("scale", ["last", "mean"])
def test_self_tuning_follows_its_formula(scale):
    near = np.sqrt(np.sort(SQUARED))[:, 1:8]
    s = near[:, -1] if scale == "last" else near.mean(axis=1)
    expected = unit_eigenvectors(np.exp(-SQUARED / np.outer(s, s[:n])))
    assert_same_axes(embedded("self_tuning", scale=scale), expected)


def weighted_components(K, degrees):
    inverse = 1 / degrees
    M = np.eye(n) - inverse / inverse.sum()
    values, a = linalg.eig(inverse[:, None] * M @ K[:n])
    a = a.real[:, np.argsort(-values.real)[:5]]
    a /= np.sqrt(np.diag(a.T @ K[:n] @ a))
    return K @ a - inverse @ K[:n] @ a / inverse.sum()


def test_wkpca_follows_its_formula():
    K = np.exp(-0.2 * SQUARED)
    expected = weighted_components(K, K[:n].sum(axis=1))
    assert_same_axes(embedded("wkpca", kernel=make_kernel("rbf", gamma=0.2)), expected)


def test_wkpca_takes_absolute_degrees_where_a_row_sum_is_negative():
    K = np.tanh(0.1 * BOTH @ X.T - 1)
    with pytest.warns(DimlabWarning, match="absolute values"):
        actual = embedded("wkpca", kernel=make_kernel("sigmoid", gamma=0.1, coef0=-1))
    assert_same_axes(actual, weighted_components(K, abs(K[:n]).sum(axis=1)))


@pytest.mark.parametrize(("alpha", "t"), [(1, 1), (0.5, 3), (0, 2)])
def test_distances_in_a_diffusion_map_are_diffusion_distances(alpha, t):
    A = np.exp(-SQUARED / 2)
    A /= np.outer(A.sum(axis=1), A[:n].sum(axis=1)) ** alpha
    P = normalize(A, "l1")
    reached = P @ np.linalg.matrix_power(P[:n], t - 1) / np.sqrt(A[:n].sum(axis=1) / A[:n].sum())
    Z = make_reducer("diffusion_map", n_components=n - 1, sigma=1.0, alpha=alpha, t=t).fit(X).transform(BOTH)
    np.testing.assert_allclose(cdist(Z, Z), cdist(reached, reached), atol=1e-8)


@pytest.mark.parametrize("rows", [80, 600])
def test_laplacian_matches_scikit_learn(rows):
    data = np.random.default_rng(0).uniform(size=(rows, 3)) * [3, 2, 1]
    peer = SpectralEmbedding(n_components=4, n_neighbors=9, random_state=0).fit_transform(data)
    assert_same_axes(make_reducer("laplacian", n_components=4, n_neighbors=9).fit_transform(data), peer)


def test_laplacian_with_heat_weights_follows_its_formula():
    joined = SQUARED[:n].argsort().argsort() < 12
    joined = (joined | joined.T) & ~np.eye(n, dtype=bool)
    W = joined * np.exp(-SQUARED[:n] / SQUARED[:n][joined].mean())
    D = np.diag(W.sum(axis=1))
    assert_same_axes(
        embedded("laplacian", n_neighbors=12, weights="heat")[:n], linalg.eigh(D - W, D)[1][:, 1:6]
    )


@pytest.mark.parametrize("name", ["njw", "self_tuning", "diffusion_map", "laplacian"])
def test_new_rows_are_classified_well_on_all_axes(name):
    """Here eigenvalues come near 0, and a plain Nystrom map would divide by them."""
    known, labels, new = classes(20, (10,) * 8)
    reducer = make_reducer(name, n_components=79)
    knn = make_classifier("knn").fit(reducer.fit_transform(known), labels)
    assert knn.score(reducer.transform(new), labels) > 0.9


@pytest.mark.parametrize("name", ["njw", "diffusion_map"])
def test_a_row_whose_affinities_all_underflow_joins_the_nearest_cluster(name):
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], 30)
    reducer = make_reducer(name)
    Z = reducer.fit_transform(rng.normal(size=(60, 2)) + 20 * labels[:, None])
    far = reducer.transform([[-1e4, -1e4], [1e4, 1e4], [1e12, 1e12]])
    assert make_classifier("knn").fit(Z, labels).predict(far).tolist() == [0, 1, 1]


@pytest.mark.parametrize("name", ["njw", "self_tuning"])
def test_more_separate_clusters_than_axes_leave_no_row_at_zero(name):
    labels = np.repeat(np.arange(4), 20)
    data = np.random.default_rng(0).normal(size=(80, 2)) + 1e3 * labels[:, None]
    reducer = make_reducer(name, n_components=2)
    Z = reducer.fit_transform(data)
    np.testing.assert_allclose(np.linalg.norm(Z, axis=1), 1)
    np.testing.assert_allclose(reducer.transform(data + 0.01), Z[20 * labels], atol=1e-7)


def clustered(data, labels, *names):
    settings = {"dims": [len(set(labels))], "cv": 3, "preprocess": "none", "tune": "none", "n_jobs": 1}
    results = compare(data, labels, reducers={name: name for name in names}, classifier="kmeans", **settings)
    return results.summary.set_index("run")["ari"]


def test_njw_with_kmeans_separates_rings():
    ari = clustered(*make_circles(450, factor=0.3, noise=0.04, random_state=0), "njw", "pca")
    assert ari["njw"] == 1
    assert ari["pca"] < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_self_tuning_separates_clusters_of_very_different_density_that_njw_merges(seed):
    labels = np.repeat([0, 1, 2], 90)
    centres, spreads = np.array([[0, 0], [0.15, 0], [8, 0]]), np.array([[0.01], [0.01], [1.5]])
    data = centres[labels] + spreads[labels] * np.random.default_rng(seed).normal(size=(270, 2))
    ari = clustered(data, labels, "self_tuning", "njw")
    assert ari["self_tuning"] > 0.97
    assert ari["njw"] < 0.65
