"""What each reducer is timed against: scikit-learn and Tapkee with each of their solvers, or plain SciPy.

Each table takes a reducer's name to a function of the task, which returns estimators by setting.
`llc` has no peer: its mixture is fitted by rules of its own, so only a copy of it would agree.
"""

import numpy as np
from scipy.spatial.distance import pdist

import dimlab
from peers import adapted, geodesic, local, projections, scikit, spectral, tapkee
from peers.task import RIDGE, SMACOF_STEPS, Task

OWN_PEERS = scikit.PEERS
PLAIN_PEERS = projections.PEERS | spectral.PEERS | geodesic.PEERS | local.PEERS
ADAPTED_PEERS = adapted.PEERS
# For rows on which the libraries' answer is another: a singular scatter, or a row in nobody's patch.
# scikit-learn's `hessian` is also LTSA in effect, as it keeps all of each patch's complement.
FALLBACKS = {"lda": projections.lda, "ltsa": local.ltsa, "hessian_lle": local.hessian_lle}

NEIGHBOURS = 10
ON_PATCHES = {"ltsa", "hessian_lle"}
ON_A_GRAPH = {"lle", "laplacian", "conformal", "llc", "lpp", "olpp", "klpp", "npe"} | ON_PATCHES
ON_A_GRAPH |= {"isomap", *geodesic.PEERS}
IN_A_PLANE = {"metric_mds", "nonmetric_mds", "conformal", "llc", "umap", "tsne"} | ON_PATCHES
# Past c - 1 axes these have none, or ones that all but tie.
BY_CLASSES = {
    "lda",
    "kfda",
    "fisherface",
    "null_lda",
    "direct_lda",
    "mmc",
    "wmmc",
    "kmmc",
    "sc",
    "ksc",
    "pls",
}


def contenders(method, X, y, d, k=NEIGHBOURS):
    """Our reducer, and its peers by setting, all asked for the same thing. Plain SciPy comes last."""
    classes = len(np.unique(y))
    task = Task(
        *X.shape,
        d=2 if method in IN_A_PLANE else min(d, classes - 1) if method in BY_CLASSES else d,
        k=k + 2 * (method in ON_PATCHES),
        gamma=1 / np.median(pdist(X[:200], "sqeuclidean")),
    )
    settings = {
        "kernel": dimlab.make_kernel("rbf", gamma=task.gamma),
        "sigma": (2 * task.gamma) ** -0.5,
        "ridge": 0 if method == "lda" and task.features <= task.rows - classes else RIDGE,
    }
    if method in ON_A_GRAPH:
        settings["n_neighbors"] = task.k
    if method in ("metric_mds", "nonmetric_mds"):
        settings["max_iter"] = SMACOF_STEPS
    ours = dimlab.make_reducer(method, n_components=task.d)
    ours.set_params(**{key: value for key, value in settings.items() if key in ours.get_params()})
    tables = OWN_PEERS, ADAPTED_PEERS, tapkee.PEERS, PLAIN_PEERS, FALLBACKS
    return ours, {s: p for table in tables if method in table for s, p in table[method](task).items()}
