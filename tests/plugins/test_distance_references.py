"""Scaling and the Isomaps against scikit-learn, naive formulas, and the shapes that they should recover."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import cdist, pdist
from sklearn import manifold
from sklearn.datasets import load_digits, make_swiss_roll
from sklearn.decomposition import KernelPCA
from sklearn.neighbors import KNeighborsClassifier

from dimlab import make_reducer
from textbook import assert_same_axes

pytestmark = pytest.mark.filterwarnings("ignore:The neighbour graph falls", "ignore:The number of connected")


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def scaling(distances, count):
    return KernelPCA(count, kernel="precomputed", eigen_solver="dense").fit(-(distances**2) / 2)


def paths(lengths, k, by=None):
    """Shortest paths along each row's k least edges."""
    joined = (lengths if by is None else by).argsort(axis=1).argsort(axis=1) <= k
    return floyd_warshall(np.where(joined, lengths, 0), directed=False)


def test_mds_is_classical_scaling_with_its_nystrom_map():
    X, new = normal(30, 6), normal(8, 6, seed=1)
    ours, theirs = make_reducer("mds", n_components=4).fit(X), manifold.ClassicalMDS(4)
    assert_same_axes(ours.transform(X), theirs.fit_transform(X))
    assert_allclose(ours.eigenvalues_, theirs.eigenvalues_)
    assert_same_axes(ours.transform(new), scaling(cdist(X, X), 4).transform(-(cdist(new, X) ** 2) / 2))


@pytest.mark.parametrize("name", ["metric_mds", "nonmetric_mds"])
@pytest.mark.parametrize("settings", [{}, {"max_iter": 3}, {"eps": 1e-3}])
@pytest.mark.parametrize("tied", [False, True])
def test_smacof_takes_the_steps_of_scikit_learn(name, settings, tied):
    X = load_digits().data[:70] if tied else normal(70, 5)
    theirs = manifold.MDS(
        2, metric_mds=name == "metric_mds", init="classical_mds", normalized_stress=False, **settings
    )
    ours = make_reducer(name, **settings)
    assert_same_axes(ours.fit_transform(X), theirs.fit_transform(X), 1e-6)
    assert (ours.n_iter_, ours.stress_) == (theirs.n_iter_, pytest.approx(theirs.stress_))


@pytest.mark.parametrize("name", ["metric_mds", "nonmetric_mds"])
def test_smacof_recovers_a_plane_with_its_new_rows(name):
    X = normal(120, 2) @ normal(2, 7, seed=1)
    found = pdist(make_reducer(name).fit(X[:100]).transform(X))
    assert_allclose(found / found.mean(), pdist(X) / pdist(X).mean(), atol=1e-6)


ISOMAP_ROWS = {
    "small": normal(60, 4),
    "large enough to iterate": make_swiss_roll(720, random_state=0)[0],
    "split": normal(80, 3) + 30 * np.tile(normal(4, 3, seed=1), (20, 1)),
}


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("case", ISOMAP_ROWS)
def test_isomap_equals_scikit_learn(case):
    X, new = ISOMAP_ROWS[case][:-12], ISOMAP_ROWS[case][-12:]
    ours, theirs = make_reducer("isomap", n_components=3), manifold.Isomap(n_components=3)
    assert_same_axes(ours.fit_transform(X), theirs.fit_transform(X))
    assert_same_axes(ours.transform(new), theirs.transform(new))


def test_isomap_holds_one_square_matrix():
    X, isomap = make_swiss_roll(1500, random_state=0)[0], make_reducer("isomap")
    make_reducer("isomap").fit(X)  # loads Numba, whose memory is not the fit's
    tracemalloc.start()
    isomap.fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * 8 * len(X) ** 2


def test_c_isomap_follows_its_formula():
    X, new, k = normal(50, 3), normal(6, 3, seed=1), 6
    distances, across = cdist(X, X), cdist(new, X)
    spacings, own = (np.sort(d)[:, 1 : k + 1].mean(axis=1) for d in (distances, across))
    geodesics = paths(distances / np.sqrt(np.outer(spacings, spacings)), k, by=distances)
    links = np.where(across.argsort().argsort() <= k, across / np.sqrt(np.outer(own, spacings)), np.inf)
    naive, ours = scaling(geodesics, 3), make_reducer("c_isomap", n_components=3, n_neighbors=k)
    assert_same_axes(ours.fit_transform(X), naive.transform(-(geodesics**2) / 2))
    entered = (links[:, :, None] + geodesics).min(axis=1)
    assert_same_axes(ours.transform(new), naive.transform(-(entered**2) / 2))


def test_s_isomap_follows_its_formula():
    X, new, y, k = normal(45, 3), normal(6, 3, seed=1), np.r_[np.arange(44) % 3, 3], 8
    squared = cdist(X, X) ** 2
    growth = np.exp(squared / squared.mean())
    geodesics = paths(np.where(y[:, None] == y, np.sqrt(1 - 1 / growth), np.sqrt(growth) - 0.5), k)
    ours = make_reducer("s_isomap", n_components=3, n_neighbors=k)
    fitted = ours.fit_transform(X, y)
    assert_same_axes(fitted, scaling(geodesics, 3).transform(-(geodesics**2) / 2))
    across = cdist(new, X)
    weights = np.exp(-((across / (0.2 * across.min(axis=1, keepdims=True))) ** 2))
    weights *= across.argsort().argsort() < k
    assert_allclose(ours.transform(new), weights @ fitted / weights.sum(axis=1, keepdims=True))


def test_s_isomap_classifies_new_digits_in_two_dimensions():
    X, y = load_digits(return_X_y=True)
    reducer = make_reducer("s_isomap")
    knn = KNeighborsClassifier(1).fit(reducer.fit_transform(X[:500], y[:500]), y[:500])
    assert knn.score(reducer.transform(X[500:1000]), y[500:1000]) > 0.9


def unrolling(name, noise, seed):
    """How well distances follow those on the flat sheet: for the training rows, and for new ones."""
    X, turn = make_swiss_roll(1200, noise=noise, random_state=seed)
    sheet = np.c_[(turn * np.hypot(1, turn) + np.arcsinh(turn)) / 2, X[:, 1]]
    reducer = make_reducer(name, n_neighbors=10)
    found = np.r_[reducer.fit_transform(X[:1000]), reducer.transform(X[1000:])]
    return [np.corrcoef(pdist(found[part]), pdist(sheet[part]))[0, 1] for part in np.s_[:1000, 1000:]]


@pytest.mark.parametrize("seed", range(3))
def test_p_isomap_unrolls_a_noisy_roll_that_isomap_folds(seed):
    assert max(unrolling("isomap", 0.7, seed)) < 0.85
    assert min(unrolling("p_isomap", 0.7, seed)) > 0.97


@pytest.mark.parametrize("seed", range(2))
def test_p_isomap_does_no_harm_to_a_clean_roll(seed):
    assert min(unrolling("p_isomap", 0, seed)) > 0.995
