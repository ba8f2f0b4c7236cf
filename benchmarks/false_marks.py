"""How often the leaderboard tells equally good methods apart, in real runs of `compare`."""

import sys

import numpy as np
from sklearn import model_selection as cv
from sklearn.preprocessing import FunctionTransformer

import dimlab
from dimlab.sinks.ranking import best_first
from dimlab.statistics import RATE, against_best

ROWS, METHODS, GROUPS = 100, 5, 10
PROTOCOLS = {
    "one test set": cv.StratifiedShuffleSplit(1, test_size=0.5, random_state=0),
    "5 folds": cv.StratifiedKFold(5),
    "5 folds, 4 times": cv.RepeatedStratifiedKFold(n_splits=5, n_repeats=4, random_state=0),
    "10 halves": cv.StratifiedShuffleSplit(10, test_size=0.5, random_state=0),
    "5 folds of groups": cv.GroupKFold(5),
    "leave one out": cv.LeaveOneOut(),
}


def false_marks(splitter: object, seed: int) -> tuple[bool, bool]:
    """Among two methods, and among all. Each sees its own two columns, and all columns are alike."""
    random = np.random.default_rng(seed)
    y, groups = np.arange(ROWS) % 2, np.arange(ROWS) * GROUPS // ROWS
    rows = random.normal(size=(ROWS, 2 * METHODS)) + y[:, None]
    if grouped := isinstance(splitter, cv.GroupKFold):
        rows += random.normal(size=(GROUPS, 2, 2 * METHODS))[groups, y]
    views = {str(at): FunctionTransformer(lambda x, at=at: x[:, at::METHODS]) for at in range(METHODS)}
    runs = dimlab.compare(
        rows, y, views, cv=splitter, groups=groups if grouped else None, dims=2, tune="none", n_jobs=1
    ).runs
    assert all(run.status == "done" for run in runs), runs[0].reason
    two, every = (against_best(best_first(some)) for some in (runs[:2], runs))
    return not all(v.tied_with_best for v in two), not all(v.tied_with_best for v in every)


def main(trials: int = 400) -> int:
    worst = 0.0
    for name, splitter in PROTOCOLS.items():
        rates = np.mean([false_marks(splitter, seed) for seed in range(trials)], axis=0)
        print(f"{name:<20} 2 methods: {rates[0]:.1%}   {METHODS} methods: {rates[1]:.1%}", flush=True)
        worst = max(worst, *rates)
    return int(worst > RATE + 2 * np.sqrt(RATE * (1 - RATE) / trials))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
