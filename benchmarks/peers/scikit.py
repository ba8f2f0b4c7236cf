"""scikit-learn, with each of its solvers, for the methods that both it and dimlab write."""

from sklearn import manifold
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from peers.task import SMACOF_STEPS


def pca(task):
    solvers = ["covariance_eigh"] * task.narrow + ["arpack", "randomized"] + ["full"] * task.small
    return {s: PCA(task.d, svd_solver=s, random_state=0) for s in solvers}


def svd(task):
    return {s: TruncatedSVD(task.d, algorithm=s, random_state=0) for s in ("arpack", "randomized")}


def lda(task):
    return {s: LinearDiscriminantAnalysis(s, n_components=task.d) for s in ["svd"] + ["eigen"] * task.narrow}


def kpca(task, kernel="rbf"):
    return {
        s: KernelPCA(task.d, kernel=kernel, gamma=task.gamma, eigen_solver=s, random_state=0)
        for s in ["arpack", "randomized"] + ["dense"] * task.small
    }


def mds(task):
    """Kernel PCA of inner products is the same method, with a choice of solvers."""
    exact = {"ClassicalMDS": manifold.ClassicalMDS(task.d)} if task.small else {}
    return {f"KernelPCA {s}": peer for s, peer in kpca(task, "linear").items()} | exact


class StartedByPCA:
    """PCA gives the same start as classical scaling, without its eigenproblem of rows by rows."""

    def __init__(self, scaling):
        self.scaling = scaling

    def fit_transform(self, X, y):
        start = PCA(self.scaling.n_components, svd_solver="arpack", random_state=0).fit_transform(X)
        return self.scaling.fit_transform(X, init=start)


def smacof(metric):
    def settings(task):
        scaling = manifold.MDS(task.d, metric_mds=metric, init="classical_mds", max_iter=SMACOF_STEPS)
        scaling.set_params(n_init=1, normalized_stress=False)
        return {"SMACOF from PCA": StartedByPCA(scaling)} | ({"SMACOF": scaling} if task.small else {})

    return settings


def isomap(task):
    return {
        s: manifold.Isomap(n_components=task.d, n_neighbors=task.k, eigen_solver=s)
        for s in ["arpack"] + ["dense"] * task.small
    }


def local(method):
    return lambda task: {
        s: manifold.LocallyLinearEmbedding(
            n_components=task.d, n_neighbors=task.k, method=method, eigen_solver=s, random_state=0
        )
        for s in ["arpack"] + ["dense"] * task.small
    }


def laplacian(task):
    return {
        s: manifold.SpectralEmbedding(task.d, n_neighbors=task.k, eigen_solver=s, random_state=0)
        for s in ("arpack", "lobpcg")
    }


PEERS = {method.__name__: method for method in (pca, svd, lda, kpca, mds, isomap, laplacian)} | {
    "metric_mds": smacof(metric=True),
    "nonmetric_mds": smacof(metric=False),
    "lle": local("standard"),
    "ltsa": local("ltsa"),
    "hessian_lle": local("hessian"),
}
