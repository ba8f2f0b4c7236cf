import numpy as np
import pytest
from numpy.testing import assert_allclose

from dimlab.numerics.eigen import top_eigen


def with_spectrum(values, seed=0):
    basis = np.linalg.qr(np.random.default_rng(seed).normal(size=(len(values), len(values))))[0]
    return basis * values @ basis.T


@pytest.mark.parametrize("size", [5, 70, 300])
@pytest.mark.parametrize("count", [1, 4, 23, None])
def test_finds_the_largest_pairs(size, count):
    values = np.sort(np.random.default_rng(size).normal(size=size))[::-1]
    matrix = with_spectrum(values)
    found, vectors = top_eigen(matrix, count)
    assert_allclose(found, values[:count], atol=1e-12)
    assert_allclose(matrix @ vectors, vectors * found, atol=1e-11)
    assert_allclose(vectors.T @ vectors, np.eye(len(found)), atol=1e-11)


def test_a_tie_is_never_cut_in_two():
    values, vectors = top_eigen(with_spectrum(np.r_[5, 3, 3, 3, np.linspace(2, 1, 96)]), 2)
    assert_allclose(values, [5, 3, 3, 3])
    assert_allclose(vectors.T @ vectors, np.eye(4), atol=1e-12)


def test_positive_drops_negative_values_and_rounding_error():
    values, _ = top_eigen(with_spectrum(np.r_[2, 1e-6, np.zeros(90), -3]), 10, positive=True)
    assert_allclose(values, [2, 1e-6], rtol=1e-7)
