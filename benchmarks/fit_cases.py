"""One reducer on one set of rows, against each setting of its peers."""

from functools import cache, partial
from math import inf, nan

import numpy as np
from scipy.linalg import subspace_angles
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import make_swiss_roll
from threadpoolctl import threadpool_limits

import dimlab
from fit_timing import timing_apart
from peers import FALLBACKS, NEIGHBOURS, ON_A_GRAPH, ON_PATCHES, contenders
from peers.pieces import as_graph, searcher

SETS = ("orl", "mstar", "mnist", "usps", "indian_pines", "letter", "roll")
SAME_ANSWER = 1e-3  # the largest angle between the two results' columns, in radians
NEW_ROWS = 1000


@cache
def shuffled(name):
    if name == "roll":
        X, along = make_swiss_roll(10_000 + NEW_ROWS, random_state=0)
        return X, np.digitize(along, np.quantile(along, [0.25, 0.5, 0.75]))
    data = dimlab.load_dataset(name)
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.unique(data.copy_sets, return_index=True)[1])[: 10_000 + NEW_ROWS]
    # A faint jitter leaves no two neighbours equally near, so that "the same answer" is defined.
    return data.X[rows] + 1e-4 * data.X.std() * rng.normal(size=(len(rows), data.X.shape[1])), data.y[rows]


@cache
def nearest(name, n):
    with threadpool_limits(1, "openmp"):
        return searcher(shuffled(name)[0][:n], min(n - 1, 8 * NEIGHBOURS + 2)).kneighbors()[1]


def enough_neighbours(name, n):
    """10, doubled until only one group of rows has no edge out. Libraries mend split graphs differently."""
    for k in NEIGHBOURS * 2 ** np.arange(4):
        positions = nearest(name, n)[:, : k - 1].copy()  # for `laplacian`, a row is one of its own neighbours
        count, groups = connected_components(
            as_graph(positions, np.ones(positions.shape)), connection="strong"
        )
        if count - len(set(groups[(groups[positions] != groups[:, None]).any(axis=1)])) == 1:
            return int(k)
    return NEIGHBOURS


def angle(ours, theirs):
    if ours.shape != theirs.shape or not np.isfinite(theirs).all():
        return np.pi / 2
    return max(subspace_angles(ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)), default=np.pi / 2)


def measure(method, name, n, patience, limit):
    """A row of results. If no peer agrees, the fastest is in it all the same, and `outcome` says so."""
    rows, labels = shuffled(name)
    rows = rows - rows.min() if method == "nmf" else rows
    X, y, new = rows[:n], labels[:n], rows[-NEW_ROWS:]
    k = enough_neighbours(name, n) if method in ON_A_GRAPH else NEIGHBOURS
    reducer, peers = contenders(method, X, y, 2 if name == "roll" else min(30, X.shape[1] // 2), k)
    if method in ON_PATCHES and len(np.unique(nearest(name, n)[:, : reducer.n_neighbors])) < n:
        # A row in nobody's patch is a null vector to the libraries, so they would take minutes to disagree.
        peers = {setting: peer for setting, peer in peers.items() if is_plain(setting)}
    time = partial(timing_apart, X=X, y=y, new=new, patience=patience, limit=limit)
    ours = time(reducer)
    row = {"method": method, "data": name, "rows": n, "neighbours": reducer.get_params().get("n_neighbors")}
    row |= {"fit": ours.fit, "map": ours.transform, "mb": ours.megabytes}
    if ours.failure:
        return row | {"outcome": ours.failure}
    agreeing, differing, failures, angles = {}, {}, {}, {}
    for setting, peer in peers.items():
        if method in FALLBACKS and is_plain(setting) and not all(map(is_plain, agreeing)):
            break
        theirs = time(peer, to_beat=min((t.fit for t in agreeing.values()), default=inf))
        if theirs.failure:
            failures[setting] = theirs.failure
        else:
            angles[setting] = angle(ours.coordinates, theirs.coordinates)
            (agreeing if angles[setting] < SAME_ANSWER else differing)[setting] = theirs
    others = failures | {setting: f"differs by {angles[setting]:.1g}" for setting in differing}
    row["others"] = "; ".join(f"{setting} {what}" for setting, what in others.items())
    if not (finished := agreeing or differing):
        return row | {"outcome": f"peer {max(failures.values())}" if peers else "no peer"}
    setting = min(finished, key=lambda s: finished[s].fit)
    return row | {
        "outcome": "agrees" if agreeing else "none agrees",
        "peer": setting,
        "angle": angles[setting],
        "peer_fit": finished[setting].fit,
        "peer_map": min((t.transform for t in finished.values() if t.transform > 0), default=nan),
        "peer_mb": finished[setting].megabytes,
    }


def is_plain(setting):
    return setting.startswith("SciPy")
