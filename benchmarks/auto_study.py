"""The error and time of `reducer=auto`, against scikit-learn's defaults and a nested grid search.

Ends with status 1 if a target is missed. Needs DIMLAB_DATA.
"""

import argparse
import sys
import warnings
from functools import partial

import numpy as np
from scipy.stats import gmean
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import dimlab
from measure import cores, timed

FIVE_EACH = partial(dimlab.make_protocol, "per_class", train=5)
FOLDS = dimlab.make_protocol("kfold")
STUDIES = {
    "orl_32": FIVE_EACH(repeats=5),
    "yale_32": FIVE_EACH(repeats=5),
    "yale_b": FIVE_EACH(repeats=2),
    "usps": dimlab.make_protocol("predefined"),
    "indian_pines": dimlab.make_protocol("per_class", train=0.1, repeats=1),
    "ionosphere": FOLDS,
    "sonar": FOLDS,
    "vehicle": FOLDS,
    "segment": FOLDS,
}


def pipeline(data, first="passthrough", second="passthrough"):
    scaler = StandardScaler() if data.kind == "table" else "passthrough"
    return Pipeline(
        [("scale", scaler), ("first", first), ("second", second), ("knn", KNeighborsClassifier(1))]
    )


def grid_search(data, train):
    """PCA, shrinkage LDA and KPCA + LDA, with either metric: 20 candidates, on 3 inner folds."""
    X = data.X[train]
    most = min(X.shape[1], len(X) // 2)
    unit = 1 / (X.shape[1] if data.kind == "table" else X.var(axis=0).sum())
    metrics = {"knn__metric": ["euclidean", "cosine"]}
    grid = [
        {"first": [PCA(max(1, min(most, 100) // part), random_state=0) for part in (1, 2, 4)]} | metrics,
        {"second": [LDA(solver="eigen", shrinkage=share) for share in (0.01, 0.1, 0.5, "auto")]} | metrics,
        {
            "first": [KernelPCA(min(len(X) // 2, 300), kernel="rbf", gamma=unit * g) for g in (0.1, 0.5, 2)],
            "second": [LDA()],
        }
        | metrics,
    ]
    return GridSearchCV(pipeline(data), grid, cv=3)


def error(data, splits, model_for):
    X, y = data.X, data.y
    return 1 - np.mean(
        [model_for(s.train).fit(X[s.train], y[s.train]).score(X[s.test], y[s.test]) for s in splits]
    )


def measure(name, protocol):
    """The errors of auto, the best default and the search; then the seconds of auto and the search."""
    data = dimlab.load_dataset(name)
    splits = protocol.splits(data, np.random.default_rng(0))
    seconds, results = timed(partial(dimlab.compare, data, reducers="auto", cv=protocol, n_jobs=1))
    defaults = [pipeline(data, step) for step in ("passthrough", PCA(), LDA())]
    default = min(error(data, splits, lambda _, model=model: model) for model in defaults)
    peer_seconds, searched = timed(partial(error, data, splits, partial(grid_search, data)))
    return 1 - results.summary.selected_accuracy[0], default, searched, seconds, peer_seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(STUDIES), help="named sets; others get 5 folds")
    warnings.simplefilter("ignore")
    print(
        "| Set | `auto` | Best default | Grid search | `auto`, time | Grid search, time |\n"
        + "|---" * 6
        + "|"
    )
    rows = []
    with cores(1):
        for name in parser.parse_args().sets:
            rows.append(row := measure(name, STUDIES.get(name, FOLDS)))
            cells = [f"{value:.2%}" for value in row[:3]] + [f"{value:.1f} s" for value in row[3:]]
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
    ours, default, searched, seconds, peer_seconds = gmean(rows)
    ratios = {
        "Error against the best default": (ours / default, 0.6),
        "Error against the grid search": (ours / searched, 1),
        "Time against the grid search": (seconds / peer_seconds, 0.1),
    }
    print("\n| Geometric mean | Ratio | Target |\n|---|---|---|")
    for name, (ratio, target) in ratios.items():
        print(f"| {name} | {ratio:.3f} | at most {target}{'' if ratio <= target else ', MISSED'} |")
    return int(any(ratio > target for ratio, target in ratios.values()))


if __name__ == "__main__":
    sys.exit(main())
