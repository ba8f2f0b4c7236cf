"""Kernels and kernel reducers against scikit-learn, their definitions and their linear twins."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel

from dimlab import make_kernel, make_reducer
from textbook import assert_same_axes, centred_grams, classes, leading, scatters

X, y, new = classes(12)
GAMMA = 0.05
rbf = partial(rbf_kernel, gamma=GAMMA)
KERNELS = {
    "linear": {},
    "polynomial": {"gamma": 0.1, "coef0": 2.0, "degree": 3},
    "rbf": {"gamma": GAMMA},
    "sigmoid": {"gamma": 0.01, "coef0": -0.2},
}


def embed(name, kernel=None, n_components=None, **settings):
    kernel = kernel or make_kernel("rbf", gamma=GAMMA)
    return make_reducer(name, kernel=kernel, n_components=n_components, **settings).fit(X, y).transform(new)


@pytest.mark.parametrize("name", KERNELS)
def test_kpca_matches_scikit_learn_with_each_kernel(name):
    gram = partial(pairwise_kernels, Y=X, metric=name, **KERNELS[name])
    theirs = KernelPCA(6, kernel="precomputed")
    ours = make_reducer("kpca", n_components=6, kernel=make_kernel(name, **KERNELS[name]))
    assert_same_axes(ours.fit_transform(X), theirs.fit_transform(gram(X)))
    assert_same_axes(ours.transform(new), theirs.transform(gram(new)))


@pytest.mark.parametrize(
    ("settings", "gamma"), [({"sigma": 4.0}, 1 / 16), ({}, 1 / np.median(pdist(X, "sqeuclidean")))]
)
def test_the_rbf_width_comes_from_sigma_or_the_median_distance(settings, gamma):
    expected = KernelPCA(6, kernel="rbf", gamma=gamma).fit(X).transform(new)
    assert_same_axes(embed("kpca", make_kernel("rbf", **settings), 6), expected)


@pytest.mark.parametrize("name", KERNELS)
def test_no_default_depends_on_the_units(name):
    metres, millimetres = (
        make_reducer("kpca", n_components=4, kernel=name).fit(X * unit).transform(new * unit)
        for unit in (1, 1e3)
    )
    assert_same_axes(millimetres / millimetres.std(), metres / metres.std())


@pytest.mark.parametrize("ridge", [0.01, 1.0])
def test_kfda_matches_the_dual_problem(ridge):
    K, K_new = centred_grams(rbf, X, new)
    between, within = scatters(K, y)
    mean_eigenvalue = np.trace(np.linalg.pinv(K, rcond=1e-10) @ within) / (len(X) - 1)
    coefficients = leading(between, within + ridge * mean_eigenvalue * K, on=K)[:, :3]
    assert_same_axes(embed("kfda", ridge=ridge), K_new @ coefficients)


def test_kmmc_has_unit_axes_in_feature_space():
    K, K_new = centred_grams(rbf, X, new)
    between, within = scatters(K, y)
    assert_same_axes(embed("kmmc", n_components=10), K_new @ leading(between - within, K, on=K)[:, :10])


def test_kmmc_as_in_print_has_unit_coefficients():
    K = rbf(X, X)
    between, within = scatters(K, y)
    expected = (rbf(new, X) - K.mean(axis=0)) @ leading(between - within, on=K)[:, :10]
    assert_same_axes(embed("kmmc", n_components=10, normalize="coefficients"), expected)


@pytest.mark.parametrize("features", [7, 90])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pca", {}),
        ("lda", {}),
        ("lda", {"ridge": 0.1}),
        pytest.param("lda", {"ridge": 0}, marks=pytest.mark.filterwarnings("ignore::dimlab.DimlabWarning")),
        ("mmc", {}),
        ("mmc", {"n_components": 7}),
    ],
    ids=str,
)
def test_the_linear_kernel_gives_the_linear_twin(name, settings, features):
    X, y, new = classes(features)
    twin = make_reducer({"pca": "kpca", "lda": "kfda", "mmc": "kmmc"}[name], kernel="linear", **settings)
    assert_same_axes(twin.fit(X, y).transform(new), make_reducer(name, **settings).fit(X, y).transform(new))
