"""Overlapping patches of training rows, their tangent coordinates, and sums of a form on each."""

from collections.abc import Callable
from functools import reduce
from operator import add

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from dimlab.authoring import (
    Array,
    Graph,
    Rows,
    by_size,
    coarse,
    diagonal,
    edges,
    from_edges,
    local_grams,
    neighbour_graph,
    neighbours,
    note,
    shared,
)


@shared
def overlapping_patches(train: Rows, k: int, overlap: int) -> Graph:
    """A row for each patch, with its members as columns. No row is left out, and no part can move alone.

    A patch is a row's `k` neighbours, and the row itself if it is nobody's neighbour.
    """
    n = len(train)
    if k >= n:
        return Graph(np.ones((1, n)))
    near = neighbours(train, k)
    patches = near.matrix(np.ones((n, k)), n)
    if (alone := np.bincount(patches.indices, minlength=n) == 0).any():
        patches += diagonal(alone.astype(float))
    bodies = _rigid_bodies(patches, near.positions, overlap)
    if not bodies.any():
        return patches
    starts, ends = _joints(neighbour_graph(train, k), bodies)
    if csgraph.connected_components(patches, directed=False)[0] <= bodies.max():
        note(
            "Some neighbourhoods share too few rows to be aligned, and were bridged. "
            "A larger n_neighbors may join them."
        )
    whole = patches + diagonal(np.ones(n))
    return Graph(sparse.vstack([patches, whole[starts] + whole[ends]]).sign())


def _rigid_bodies(patches: Graph, positions: Array, overlap: int) -> Array:
    """Number the patches by body. Two bodies become one when they share `overlap` rows."""
    # Comparing each patch with those of its few nearest rows joins most, for far less than all pairs take.
    n, nearest = len(positions), positions[:, :3]
    both = np.sort(np.concatenate([np.stack([positions] * nearest.shape[1], 1), positions[nearest]], axis=2))
    shared_rows = np.count_nonzero(both[..., 1:] == both[..., :-1], axis=2)
    starts, places = np.nonzero(shared_rows >= overlap)
    count, bodies = csgraph.connected_components(
        from_edges(starts, nearest[starts, places], np.ones(len(starts)), n)
    )
    while count > 1:
        members = (from_edges(bodies, np.arange(n), np.ones(n), n)[:count] @ patches).sign()
        fewer, merged = csgraph.connected_components(members @ members.T >= overlap)
        if fewer == count:
            break
        count, bodies = fewer, merged[bodies]
    return np.asarray(bodies)


def _joints(lengths: Graph, bodies: Array) -> tuple[Array, Array]:
    """The ends of the shortest edges that join the bodies into one."""
    starts, ends = edges(lengths)
    count, order = bodies.max() + 1, np.argsort(coarse(lengths.data), kind="stable")
    order = order[bodies[starts[order]] < bodies[ends[order]]]
    first, second = bodies[starts[order]], bodies[ends[order]]
    shortest = np.unique(first.astype(np.int64) * count + second, return_index=True)[1]
    tree = csgraph.minimum_spanning_tree(from_edges(first[shortest], second[shortest], shortest + 1.0, count))
    kept = order[tree.data.astype(int) - 1]
    return starts[kept], ends[kept]


def tangent_coordinates(train: Rows, members: Array, size: int) -> Array:
    """Each patch on its `size` principal axes, as unit columns. A patch with fewer axes gets zeros."""
    if train.n_features < members.shape[1]:
        offsets = train.X[members] - train.X[members[:, :1]]
        offsets -= offsets.mean(axis=1, keepdims=True)
        values, axes = np.linalg.eigh(offsets.mT @ offsets)
        columns = offsets @ axes[..., -size:]
    else:
        grams = local_grams(train, members[:, 0], train, members)
        grams -= grams.mean(axis=1, keepdims=True)
        grams -= grams.mean(axis=2, keepdims=True)
        values, axes = np.linalg.eigh(grams)
        columns = axes[..., -size:]
    real = values[:, None, -size:] > 1e-13 * values[:, None, -1:]
    columns = columns - columns.mean(axis=1, keepdims=True)
    return np.asarray(columns / np.where(real, np.linalg.norm(columns, axis=1, keepdims=True), np.inf))


def summed_form(patches: Graph, form: Callable[[Array], Array]) -> Graph:
    """The sum over patches of a matrix on each one's members. `form` takes a batch of patches."""
    n = patches.shape[1]
    sums = []
    for _, places in by_size(patches):
        members = patches.indices[places]
        slots, k = np.arange(members.size + 1), members.shape[1]
        # A product adds the blocks up without sorting their entries.
        stacked = Graph(
            (form(members).ravel(), members.repeat(k, axis=0).ravel(), slots * k), (members.size, n)
        )
        owners = Graph((np.ones(members.size), members.ravel(), slots), (members.size, n))
        sums.append(owners.T.tocsr() @ stacked)
    return reduce(add, sums)
