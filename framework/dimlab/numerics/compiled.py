"""The few loops that NumPy cannot run at speed. Importing this module loads Numba, so small jobs never do.

A graph is given by its CSR arrays, and is undirected. Positions are unsigned, which spares a check for each.
"""

import numpy as np
from numba import njit

from dimlab.numerics.rows import Array

LANES = 64


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})
def relax(starts: Array, ends: Array, lengths: Array, sources: Array, order: Array, paths: Array) -> None:
    """Fill `paths[v, lane]` with the distance from `sources[lane]` to v: a source in each vector lane.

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


@njit(cache=True, nogil=True, fastmath=True)
def band_product(matrix: Array, vectors: Array, start: int, stop: int, squaring: bool) -> Array:
    """What rows `start` to `stop` of a symmetric matrix's lower triangle add to four `vectors @ matrix`."""
    out = np.zeros_like(vectors)
    v0, v1, v2, v3, o0, o1, o2, o3 = (
        vectors[0],
        vectors[1],
        vectors[2],
        vectors[3],
        out[0],
        out[1],
        out[2],
        out[3],
    )
    for i in range(start, stop, 2):
        k = min(i + 1, stop - 1)  # two rows a pass; a last one stands in for its missing partner
        first, second, paired = matrix[i], matrix[k], float(k - i)
        x0, x1, x2, x3 = v0[i], v1[i], v2[i], v3[i]
        y0, y1, y2, y3 = paired * v0[k], paired * v1[k], paired * v2[k], paired * v3[k]
        s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = 0.0
        for j in range(np.uint64(i)):
            a, b = (first[j] ** 2, second[j] ** 2) if squaring else (first[j], second[j])
            s0, s1, s2, s3 = s0 + a * v0[j], s1 + a * v1[j], s2 + a * v2[j], s3 + a * v3[j]
            t0, t1, t2, t3 = t0 + b * v0[j], t1 + b * v1[j], t2 + b * v2[j], t3 + b * v3[j]
            o0[j] += a * x0 + b * y0
            o1[j] += a * x1 + b * y1
            o2[j] += a * x2 + b * y2
            o3[j] += a * x3 + b * y3
        power = 2 if squaring else 1
        own, link, other = first[i] ** power, second[i] ** power, second[k] ** power
        for lane, (s, t) in enumerate(((s0, t0), (s1, t1), (s2, t2), (s3, t3))):
            out[lane, i] += s + own * vectors[lane, i] + paired * link * vectors[lane, k]
            out[lane, k] += paired * (t + link * vectors[lane, i] + other * vectors[lane, k])
    return out
