import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from sklearn.neighbors import kneighbors_graph

from dimlab.authoring import Rows, bottom_eigen, bottom_singular, reconstruction_weights


def check(found, dense, null, size):
    values, vectors = found
    assert_allclose(values, np.linalg.eigvalsh(dense)[1 : size + 1], rtol=1e-8, atol=1e-12)
    assert_allclose(dense @ vectors, vectors * values, atol=1e-8)
    assert_allclose(vectors.T @ vectors, np.eye(size), atol=1e-8)
    assert_allclose(null @ vectors, 0, atol=1e-8)


def ring(n):
    step = sparse.eye_array(n, k=1) + sparse.eye_array(n, k=1 - n)
    return sparse.csr_array(2 * sparse.eye_array(n) - step - step.T)


@pytest.mark.parametrize(("n", "features"), [(40, 2), (600, 2), (900, 30)], ids=["dense", "factors", "plain"])
def test_a_normalised_laplacian_agrees_with_a_dense_solver(n, features):
    graph = kneighbors_graph(np.random.default_rng(0).normal(size=(n, features)), 8)
    matrix, null = laplacian(graph + graph.T, normed=True, return_diag=True)
    check(bottom_eigen(sparse.csr_array(matrix), 6, null), matrix.toarray(), null, 6)


@pytest.mark.parametrize("side", [8, 25])
@pytest.mark.parametrize(("count", "size"), [(1, 4), (4, 4), (5, 8), (13, 20)])
def test_every_copy_of_a_repeated_value_is_found(side, count, size):
    torus = sparse.csr_array(sparse.kronsum(ring(side), ring(side)))
    check(bottom_eigen(torus, count), torus.toarray(), np.ones(side**2), size)


def test_a_tie_among_nearly_all_values():
    star = np.zeros((400, 400))
    star[0, 1:] = star[1:, 0] = 1
    check(bottom_eigen(sparse.csr_array(laplacian(star)), 2), laplacian(star), np.ones(400), 398)


def test_further_null_vectors_are_tied_at_zero():
    rings = sparse.csr_array(sparse.block_diag([ring(n) for n in (100, 130, 150, 170)]))
    assert bottom_eigen(rings, 1).values.tolist() == [0, 0, 0]
    check(bottom_eigen(rings, 5), rings.toarray(), np.ones(550), 5)


@pytest.mark.parametrize("n", [50, 600])
def test_the_square_root_gives_the_same_pairs(n):
    rows = Rows(np.random.default_rng(0).normal(size=(n, 12)))
    root = sparse.eye_array(n, format="csr") - reconstruction_weights(rows, 8)
    check(bottom_singular(root, 7), (root.T @ root).toarray(), np.ones(n), 7)
