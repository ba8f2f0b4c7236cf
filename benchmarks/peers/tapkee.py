"""Tapkee, with each of its settings that can give our answer.

Those that cannot: `isomap` follows its edges one way only, `kpca` is linear whatever the width, `lpp` and
`npe` have no ridge and differ without one too, the `randomized` solver is far from converged, and `pca` is
off with the `dense` one. Tapkee has no map for new rows.
"""

from itertools import product


class Tapkee:
    def __init__(self, method, **settings):
        self.method, self.settings = method, settings

    def fit_transform(self, X, y):
        import tapkee  # it brings a BLAS of its own, which the other contenders' processes are spared

        return tapkee.embed(X.T, self.method, **self.settings)


def solvers(task):
    return ["arpack"] + ["dense"] * task.small


def on_all_pairs(method, task, **settings):
    return {
        f"Tapkee {method} {s}": Tapkee(method, target_dimension=task.d, eigen_method=s, **settings)
        for s in solvers(task)
    }


def on_neighbours(method, task, k, **settings):
    # Its check of the graph would double the neighbours until every row can be reached from the first.
    settings |= {"target_dimension": task.d, "num_neighbors": k, "check_connectivity": False}
    return {
        f"Tapkee {s} {search}": Tapkee(method, eigen_method=s, neighbors_method=search, **settings)
        for s, search in product(solvers(task), ("vptree", "covertree", "brute"))
    }


def pca(task):
    peer = Tapkee("pca", target_dimension=task.d, eigen_method="arpack")
    return {"Tapkee arpack": peer} if task.narrow else {}


PEERS = {
    "pca": pca,
    "mds": lambda task: on_all_pairs("kpca", task) | on_all_pairs("mds", task),
    "lle": lambda task: on_neighbours("lle", task, task.k),
    "ltsa": lambda task: on_neighbours("ltsa", task, task.k),
    "hessian_lle": lambda task: on_neighbours("hlle", task, task.k),
    # A row is not its own neighbour here, and so wide a kernel gives each edge the weight 1.
    "laplacian": lambda task: on_neighbours("la", task, task.k - 1, gaussian_kernel_width=1e12 / task.gamma),
    "diffusion_map": lambda task: on_all_pairs(
        "dm", task, gaussian_kernel_width=1 / task.gamma, diffusion_map_timesteps=1
    ),
}
