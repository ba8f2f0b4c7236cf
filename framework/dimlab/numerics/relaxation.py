"""Shortest paths from many sources at once, one in each vector lane. Importing this module loads Numba.

A graph is given by its CSR arrays, and is undirected. Positions are unsigned, which spares a check for each.
"""

import numpy as np
from numba import njit

from dimlab.numerics.rows import Array

LANES = 64


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def relax(starts: Array, ends: Array, lengths: Array, sources: Array, order: Array, paths: Array) -> None:
    """Fill `paths[v, lane]` with the distance from `sources[lane]` to v.

    The vertices are swept in `order` and back, and each is visited only if a neighbour has changed.
    """
    paths[:] = np.inf
    stale, best = np.zeros(len(paths), np.bool_), np.empty(LANES, paths.dtype)
    for lane in range(LANES):
        source = sources[min(lane, len(sources) - 1)]
        paths[source, lane] = 0
        for edge in range(starts[source], starts[source + 1]):
            stale[ends[edge]] = True
    while stale.any():
        for vertex in order:
            if not stale[vertex]:
                continue
            stale[vertex], first, last = False, starts[vertex], starts[vertex + 1] - 1
            for lane in range(LANES):
                best[lane] = paths[vertex, lane]
            # Four edges a pass, as loading and storing `best` would otherwise be most of the work.
            for a in range(first, last + 1, 4):
                b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
                end_a, end_b, end_c, end_d = ends[a], ends[b], ends[c], ends[d]
                to_a, to_b, to_c, to_d = lengths[a], lengths[b], lengths[c], lengths[d]
                for lane in range(LANES):
                    by_ab = min(paths[end_a, lane] + to_a, paths[end_b, lane] + to_b)
                    by_cd = min(paths[end_c, lane] + to_c, paths[end_d, lane] + to_d)
                    best[lane] = min(best[lane], min(by_ab, by_cd))
            changes = 0
            for lane in range(LANES):
                changes += best[lane] < paths[vertex, lane]
                paths[vertex, lane] = best[lane]
            if changes:
                for edge in range(first, last + 1):
                    stale[ends[edge]] = True
        order = order[::-1].copy()


@njit(cache=True)
def clustered(starts: Array, ends: Array, seeds: Array) -> Array:
    """The vertices in runs of close ones, each grown breadth first from the next free one of `seeds`."""
    order, taken, count = np.empty_like(seeds), np.zeros(len(seeds), np.bool_), 0
    for seed in seeds:
        if taken[seed]:
            continue
        place, full = count, (count // LANES + 1) * LANES
        order[count], taken[seed] = seed, True
        count += 1
        while place < count < full:
            for edge in range(starts[order[place]], starts[order[place] + 1]):
                if count < full and not taken[ends[edge]]:
                    order[count], taken[ends[edge]] = ends[edge], True
                    count += 1
            place += 1
    return order
