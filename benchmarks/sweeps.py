"""A sweep of each family against `GridSearchCV`, on one core, with the same accuracies.

ORL at 28 x 23, 5 training faces a person. Where scikit-learn lacks the method, its grid search is given
dimlab's transformer. Ends with status 1 if a target is missed. Needs DIMLAB_DATA.
"""

import argparse
import sys
import warnings
from functools import partial

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import PCA, KernelPCA
from sklearn.manifold import Isomap
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

import dimlab
from dimlab import make_classifier, make_kernel, make_reducer
from dimlab.splits.inner import inner_splits
from kpca_study import check_agreement
from measure import Report, cores, timed

DIMS = range(2, 40)
GAMMAS = [2.0**-7, 2.0**-5, 2.0**-3]
NEIGHBOURS = {"n_neighbors": [8, 12, 20]}
FAMILIES = {  # the reducer, its grid, and scikit-learn's own version
    "Linear": ("pca", {"whiten": [False, True]}, PCA(svd_solver="full")),
    "Discriminant": ("lda", {"ridge": [0.01, 0.1, 1.0]}, None),
    "Kernel": ("kmmc", {"kernel": [make_kernel("rbf", gamma=gamma) for gamma in GAMMAS]}, None),
    "Geodesic": ("isomap", NEIGHBOURS, Isomap(eigen_solver="dense")),
    "Locally linear": ("lle", NEIGHBOURS, None),
    "Spectral": ("self_tuning", NEIGHBOURS, None),
    "Scaling cut": ("lsc", {"n_between": [5, 10, 20]}, None),
}


def grid_scores(data, splits, reducer, classifier, grid):
    search = GridSearchCV(Pipeline([("r", reducer), ("c", classifier)]), grid, cv=splits, refit=False)
    return search.fit(data.X, data.y).cv_results_["mean_test_score"]


def curves(data, splits, reducers, dims=DIMS, classifier="knn"):
    scores = dimlab.compare(
        data,
        reducers=dict(enumerate(reducers)),
        classifier=classifier,
        dims=dims,
        cv=splits,
        tune="none",
        n_jobs=1,
    ).scores
    return scores.pivot_table("accuracy", "run", "dim").to_numpy().ravel()


def family(data, splits, name, grid, peer):
    settings = list(ParameterGrid(grid))
    grids = [{f"r__{key}": [value] for key, value in s.items()} | {"r__n_components": DIMS} for s in settings]
    return (
        partial(curves, data, splits, [make_reducer(name, **s) for s in settings]),
        partial(grid_scores, data, splits, peer or make_reducer(name), KNeighborsClassifier(1), grids),
    )


def svm(data, splits):
    costs, dims = [1.0, 10.0, 100.0], range(5, 41, 5)
    kpca = make_reducer("kpca", kernel=make_kernel("rbf", gamma=GAMMAS[0]))
    grid = {"c__C": costs, "r__n_components": dims}
    return (
        lambda: np.concatenate(
            [curves(data, splits, [kpca], dims, make_classifier("svm", C=C)) for C in costs]
        ),
        partial(grid_scores, data, splits, KernelPCA(kernel="rbf", gamma=GAMMAS[0]), SVC(), grid),
    )


def nested(data, protocol):
    """The two choose by different rules, so their accuracies are printed and not compared."""
    grid = {"r__gamma": GAMMAS, "r__n_components": DIMS[::2], "c__metric": ["euclidean", "cosine"]}
    steps = Pipeline([("r", KernelPCA(kernel="rbf")), ("c", KNeighborsClassifier(1))])
    search = {"kernel.gamma": GAMMAS, "reducer.whiten": False, "classifier.n_neighbors": 1}

    def theirs():
        for index, split in enumerate(protocol.splits(data, np.random.default_rng(0))):
            inner = inner_splits(data, split, np.random.default_rng((0, index)))
            folds = [tuple(np.searchsorted(split.train, side) for side in (s.train, s.test)) for s in inner]
            best = GridSearchCV(clone(steps), grid, cv=folds).fit(data.X[split.train], data.y[split.train])
            yield best.score(data.X[split.test], data.y[split.test])

    ours = partial(
        dimlab.compare, data, None, "kpca", dims=DIMS[::2], cv=protocol, tune="full", search=search, n_jobs=1
    )
    return lambda: ours().summary.selected_accuracy[0], lambda: np.mean(list(theirs()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5)
    protocol = dimlab.make_protocol("per_class", train=5, repeats=parser.parse_args().splits)
    data, report = dimlab.load_dataset("orl", size=(28, 23)), Report("scikit-learn")
    splits = [(split.train, split.test) for split in protocol.splits(data, np.random.default_rng(0))]
    studies = {
        f"{title}: `{spec[0]}`": (*family(data, splits, *spec), 40) for title, spec in FAMILIES.items()
    }
    studies["`kpca` and the SVM"] = (*svm(data, splits), 1)
    warnings.simplefilter("ignore")
    with cores(1):
        for title, (ours, theirs, target) in studies.items():
            (seconds, scores), (peer_seconds, peer_scores) = timed(ours, 3), timed(theirs)
            check_agreement(scores, peer_scores)
            report.speedup(title, seconds, peer_seconds, at_least=target)
        (seconds, score), (peer_seconds, peer_score) = map(timed, nested(data, protocol))
        report.speedup(
            f"`tune=full`: {score:.1%} against {peer_score:.1%}", seconds, peer_seconds, at_least=40
        )
    return 0 if report.met else 1


if __name__ == "__main__":
    sys.exit(main())
