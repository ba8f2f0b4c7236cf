"""Linear reducers against scikit-learn and against their definitions."""

import numpy as np
import pytest
from sklearn import datasets, decomposition
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from dimlab import make_reducer
from textbook import assert_same_axes, classes, leading, scatters

tall_and_wide = pytest.mark.parametrize("features", [7, 90])


def test_none_keeps_the_rows():
    X, y, new = classes(7)
    np.testing.assert_array_equal(make_reducer("none").fit(X, y).transform(new), new)


@tall_and_wide
@pytest.mark.parametrize("settings", [{}, {"whiten": True}, {"n_components": 0.85}], ids=str)
def test_pca_matches_scikit_learn(features, settings):
    X, _, new = classes(features)
    settings = {"n_components": 5} | settings
    ours, theirs = make_reducer("pca", **settings), decomposition.PCA(svd_solver="full", **settings)
    assert_same_axes(ours.fit_transform(X), theirs.fit_transform(X))
    assert_same_axes(ours.transform(new), theirs.transform(new))
    np.testing.assert_allclose(*(pca.inverse_transform(pca.transform(new)) for pca in (ours, theirs)))


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer])
def test_lda_without_a_ridge_matches_scikit_learn(load):
    X, y = load(return_X_y=True)
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit_transform(X, y)
    assert_same_axes(make_reducer("lda", ridge=0).fit_transform(X, y), theirs - theirs.mean(axis=0), 1e-6)


@tall_and_wide
@pytest.mark.parametrize("ridge", [0.01, 1.0])
def test_lda_adds_a_share_of_the_mean_eigenvalue(features, ridge):
    X, y, new = classes(features)
    between, within = scatters(X, y)
    mean_eigenvalue = np.trace(within) / min(features, len(X) - 1)
    axes = leading(between, within + ridge * mean_eigenvalue * np.eye(features), on=X)[:, :3]
    assert_same_axes(make_reducer("lda", ridge=ridge).fit(X, y).transform(new), (new - X.mean(axis=0)) @ axes)


@tall_and_wide
def test_mmc_matches_its_definition_down_to_the_last_negative_axis(features):
    X, y, new = classes(features)
    between, within = scatters(X, y)
    axes = leading(between - within, on=X)
    ours = make_reducer("mmc", n_components=axes.shape[1]).fit(X, y)
    assert_same_axes(ours.transform(new), (new - X.mean(axis=0)) @ axes)


@pytest.mark.parametrize(("name", "size"), [("pca", 53), ("lda", 3)])
def test_the_default_size_is_the_natural_one(name, size):
    X, y, _ = classes(90)
    assert make_reducer(name).fit_transform(X, y).shape == (54, size)
