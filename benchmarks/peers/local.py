"""Plain relatives of LLE."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.optimize import minimize
from scipy.sparse.linalg import eigsh

from peers.pieces import as_graph, barycentres, searcher, top_by_eigh, with_each_solver

BASIS = 24


def bottom(M, count, top):
    """The least eigenvectors after the constant, by the same kind of solver as `top`."""
    if top is top_by_eigh:
        return eigh(M.toarray(), subset_by_index=(1, count))[1]
    return eigsh(M.tocsc(), count + 1, sigma=-1e-10, v0=np.random.default_rng(0).normal(size=M.shape[0]))[1][
        :, 1:
    ]


def barycentric_map(X, search, coordinates):
    def transform(new):
        positions = search.kneighbors(new, return_distance=False)
        return np.einsum("ij,ijk->ik", barycentres(new, X, positions), coordinates[positions])

    return transform


def patch_forms(X, members, d, hessian):
    """The sum of the patches' penalties."""
    k, grams = members.shape[1], []
    for part in np.array_split(members, 1 + members.size * X.shape[1] // 2**20):
        offsets = X[part]
        offsets -= offsets.mean(axis=1, keepdims=True)
        grams.append(offsets @ offsets.mT)
    tangents = np.linalg.eigh(np.concatenate(grams))[1][..., -d:]
    forms = np.eye(k) - 1 / k - tangents @ tangents.mT
    if hessian:
        first, second = np.triu_indices(d)
        curved = np.linalg.qr(forms @ (tangents[..., first] * tangents[..., second]))[0]
        forms = curved @ curved.mT + 0.01 * forms
    places = members.repeat(k, axis=1).ravel(), np.tile(members, k).ravel()
    return sparse.csr_array((forms.ravel(), places), shape=(len(X), len(X)))


def tangent(X, y, task, top, hessian):
    """A row that is nobody's neighbour joins its own patch. Left out, it would be a null vector."""
    search = searcher(X, task.k)
    members = search.kneighbors(return_distance=False)
    alone = np.bincount(members.ravel(), minlength=len(X)) == 0
    M = patch_forms(X, members[~alone], task.d, hessian)
    if alone.any():
        M += patch_forms(X, np.c_[np.flatnonzero(alone), members[alone]], task.d, hessian)
    coordinates = bottom(M, task.d, top)
    return coordinates, barycentric_map(X, search, coordinates)


def conformal(X, y, task, top):
    search = searcher(X, task.k)
    positions = search.kneighbors(return_distance=False)
    residuals = sparse.eye_array(len(X)) - as_graph(positions, barycentres(X, X, positions))
    basis, members = bottom(residuals.T @ residuals, BASIS, top), np.c_[np.arange(len(X)), positions]
    (i, j), (a, b), form = np.triu_indices(task.k + 1, 1), np.triu_indices(BASIS), 0
    for part in np.array_split(members, 1 + len(X) * len(i) // 5000):
        offsets = X[part] - X[part[:, :1]]
        grams, sides = offsets @ offsets.mT, basis[part[:, i]] - basis[part[:, j]]
        true = grams[:, i, i] + grams[:, j, j] - 2 * grams[:, i, j]
        terms = sides[..., a] * sides[..., b] * np.where(a == b, 1, 2)
        matched = np.einsum("ij,ijk->ik", true / np.linalg.norm(true, axis=1, keepdims=True), terms)
        terms = terms.reshape(-1, len(a))
        form += terms.T @ terms - matched.T @ matched

    def distortion(flat):
        """Its logarithm and gradient at P = R R' / tr R R'."""
        root, slope = flat.reshape(BASIS, BASIS), np.zeros((BASIS, BASIS))
        P = (root @ root.T)[a, b]
        slope[a, b] = form @ P
        value, trace = slope[a, b] @ P, flat @ flat
        return np.log(value / trace**2), (2 * (slope + slope.T) @ root / value - 4 * root / trace).ravel()

    options = {"ftol": 1e-13, "gtol": 1e-7}
    root = minimize(distortion, np.eye(BASIS).ravel(), jac=True, method="L-BFGS-B", options=options).x
    axes, lengths, _ = np.linalg.svd(root.reshape(BASIS, BASIS) / np.linalg.norm(root))
    coordinates = basis @ (axes * lengths)[:, lengths > 1e-3 * lengths[0]][:, : task.d]
    return coordinates, barycentric_map(X, search, coordinates)


ltsa = with_each_solver(partial(tangent, hessian=False))
hessian_lle = with_each_solver(partial(tangent, hessian=True))

PEERS = {"conformal": with_each_solver(conformal)}
