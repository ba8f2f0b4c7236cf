"""The laplacian, cosine, chi2 and alignment kernels against scikit-learn and their definitions."""

from decimal import Decimal

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.neighbors import KNeighborsClassifier

from dimlab import DimlabWarning, NotApplicable, make_kernel, make_reducer
from textbook import assert_same_axes

D, t = load_digits(return_X_y=True)
X, y, new, new_y = D[:80], t[:80], D[80:120], t[80:120]
NAMES = ["laplacian", "cosine", "chi2", "alignment"]


@pytest.mark.parametrize(
    ("name", "settings"), [("laplacian", {"gamma": 0.01}), ("cosine", {}), ("chi2", {"gamma": 0.02})]
)
def test_it_matches_scikit_learn(name, settings):
    kernel = make_kernel(name, **settings)
    gram, cross = (pairwise_kernels(rows, X, metric=name, **settings) for rows in (X, new))
    assert_allclose(kernel(X), gram)
    assert_allclose(kernel(new, X), cross)
    ours = make_reducer("kpca", n_components=4, kernel=kernel).fit(X)
    assert_same_axes(ours.transform(new), KernelPCA(4, kernel="precomputed").fit(gram).transform(cross))


@pytest.mark.parametrize("name", NAMES)
def test_the_default_does_not_depend_on_units(name):
    kernel = make_kernel(name)
    for factor in (1e-6, 1e6):
        assert_allclose(kernel(new[:5] * factor, X[:9] * factor), kernel(new[:5], X[:9]))


@pytest.mark.parametrize("reducer", ["kpca", "kfda", "kmmc"])
@pytest.mark.parametrize("name", NAMES)
def test_it_classifies_new_rows_in_each_reducer(name, reducer):
    fitted = make_reducer(reducer, n_components=9, kernel=name)
    knn = KNeighborsClassifier(1).fit(fitted.fit_transform(X, y), y)
    assert knn.score(fitted.transform(new), new_y) > 0.6


def test_cosine_keeps_small_angles():
    far = X + 1e7
    coordinates = make_reducer("kpca", kernel="cosine").fit_transform(far)
    assert_allclose(pdist(coordinates), pdist(far / np.linalg.norm(far, axis=1)[:, None]), rtol=1e-5)


def test_chi2_refuses_negative_training_rows_and_clips_new_ones():
    with pytest.raises(NotApplicable, match="minmax"):
        make_kernel("chi2")(X - 1)
    with pytest.warns(DimlabWarning, match="as 0"):
        assert_allclose(make_kernel("chi2")(new - 1, X), make_kernel("chi2")((new - 1).clip(0), X))


def naive_alignment(a, b, gamma):
    """In decimal numbers, whose exponents have room for any of these sums."""

    def total(a, b):
        closeness = np.exp(-gamma * np.subtract.outer(a, b) ** 2)
        above = [Decimal(1)] + [Decimal(0)] * len(b)
        for matches in (closeness / (2 - closeness)).tolist():
            row = [Decimal(0)]
            for j, match in enumerate(matches):
                row.append(Decimal(match) * (above[j] + above[j + 1] + row[j]))
            above = row
        return above[-1]

    return float(total(a, b) / (total(a, a) * total(b, b)).sqrt())


@pytest.mark.parametrize("gamma", [0.01, 1, 30, 1e6])
@pytest.mark.parametrize("length", [1, 2, 5, 13])
def test_alignment_matches_the_recursion(length, gamma):
    rows = np.random.default_rng(length).normal(size=(5, length))
    expected = np.array([[naive_alignment(a, b, gamma) for b in rows] for a in rows])
    kernel = make_kernel("alignment", gamma=gamma)
    assert_allclose(kernel(rows), expected, rtol=1e-9, atol=1e-250)
    assert_allclose(kernel(rows[:2], rows), expected[:2], rtol=1e-9, atol=1e-250)
    assert np.linalg.eigvalsh(kernel(rows)).min() > -1e-12


def test_alignment_is_right_where_the_sums_exceed_floating_point():
    a, b = np.random.default_rng(0).normal(size=(2, 450))  # there are 1e342 alignments
    assert_allclose(make_kernel("alignment", gamma=1e-3)([a], [b]), naive_alignment(a, b, 1e-3))


def test_alignment_does_not_underflow_on_long_rows():
    rows = np.random.default_rng(0).normal(size=(3, 2000)).cumsum(axis=1)
    gram = make_kernel("alignment")(rows, rows.copy())
    assert_allclose(gram.diagonal(), 1)
    assert 1e-6 < gram.min() < 0.9


def test_alignment_forgives_a_shift_in_time():
    bump, shifted, flat = (
        s * np.exp(-((np.arange(40) - at) ** 2) / 4) for s, at in [(1, 17), (1, 22), (0, 0)]
    )
    rows = [bump, shifted, flat]
    assert make_kernel("rbf")(rows)[0, 1] < make_kernel("rbf")(rows)[0, 2]
    assert make_kernel("alignment")(rows)[0, 1] > make_kernel("alignment")(rows)[0, 2]


def test_alignment_refuses_a_large_job():
    with pytest.raises(NotApplicable, match="max_steps"):
        make_reducer("kpca", kernel="alignment").fit(np.random.default_rng(0).normal(size=(100, 5000)))
