"""Times one study in dimlab and in scikit-learn, and checks that their accuracies agree.

ORL at 28 x 23, 5 training faces a person, KPCA at 8 gammas, dimensions 1 to 40, nearest neighbour.
Ends with status 1 if a target is missed. Needs DIMLAB_DATA and the `bench` extra.
"""

import argparse
import sqlite3
import sys
import sysconfig
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import KernelPCA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

import dimlab
from dimlab.api import make_protocol
from measure import Report, Usage, cores, run_command, timed

GAMMAS = [2.0**power for power in range(-9, -1)]
DIMS = range(1, 41)
SWEPT_GAMMAS, SWEPT_DIMS = ",".join(map(str, GAMMAS)), f"range({DIMS.start},{DIMS.stop})"
DIMLAB = Path(sysconfig.get_path("scripts"), "dimlab")


class Study(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    train: np.ndarray  # a row per split
    test: np.ndarray

    @property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return list(zip(self.train, self.test, strict=True))


def load_study(splits: int) -> Study:
    """The rows, and the very splits that the command draws."""
    data = dimlab.load_dataset("orl", size=(28, 23))
    drawn = make_protocol("per_class", train=5, repeats=splits).splits(data, np.random.default_rng(0))
    return Study(data.X, data.y, np.array([s.train for s in drawn]), np.array([s.test for s in drawn]))


# Each contender gives the mean accuracies, with a row per gamma and a column per dimension.


def with_compare(study: Study) -> np.ndarray:
    kernels = {str(gamma): dimlab.make_kernel("rbf", gamma=gamma) for gamma in GAMMAS}
    reducers = {label: dimlab.make_reducer("kpca", kernel=kernel) for label, kernel in kernels.items()}
    results = dimlab.compare(
        study.X,
        study.y,
        reducers=reducers,
        classifier="knn",
        dims=DIMS,
        cv=study.splits,
        preprocess="none",
        tune="none",
        n_jobs=1,
    )
    return results.scores.pivot_table("accuracy", "run", "dim").loc[list(reducers)].to_numpy()


def with_grid_search(study: Study) -> np.ndarray:
    model = Pipeline([("kpca", KernelPCA(kernel="rbf")), ("knn", KNeighborsClassifier(1))])
    grid = {"kpca__gamma": GAMMAS, "kpca__n_components": DIMS}
    search = GridSearchCV(model, grid, cv=study.splits, refit=False).fit(study.X, study.y)
    return search.cv_results_["mean_test_score"].reshape(len(GAMMAS), len(DIMS))


def with_slicing_loop(study: Study) -> np.ndarray:
    X, y, accuracies = study.X, study.y, []
    for train, test in study.splits:
        for gamma in GAMMAS:
            kpca = KernelPCA(max(DIMS), kernel="rbf", gamma=gamma)
            known, new = kpca.fit_transform(X[train]), kpca.transform(X[test])
            for dim in DIMS:
                predicted = KNeighborsClassifier(1).fit(known[:, :dim], y[train]).predict(new[:, :dim])
                accuracies.append(np.mean(predicted == y[test]))
    return np.reshape(accuracies, (-1, len(GAMMAS), len(DIMS))).mean(axis=0)


def with_command(study: Study) -> tuple[Usage, np.ndarray]:
    keys = (
        "dataset=orl dataset.size=[28,23] protocol=per_class protocol.train=5 seed=0 "
        f"protocol.repeats={len(study.train)} reducer=kpca kernel.gamma={SWEPT_GAMMAS} dims={SWEPT_DIMS} "
        "classifier=knn tune=none output=out"
    )
    with TemporaryDirectory() as name:
        usage = run_command([DIMLAB, "run", "-m", *keys.split()], Path(name))
        return usage, logged(Path(name), gamma="kernel.gamma", dim="metrics.step")


def with_usual_script(study: Study) -> tuple[Usage, np.ndarray]:
    keys = f"gamma={SWEPT_GAMMAS} dim={SWEPT_DIMS} hydra/launcher=joblib hydra.launcher.n_jobs=2"
    script = Path(__file__).resolve().with_name("usual_script.py")
    with TemporaryDirectory() as name:
        np.savez(Path(name, "study.npz"), **study._asdict())
        usage = run_command([sys.executable, script, "-m", *keys.split()], Path(name))
        dim = "(SELECT value FROM params WHERE run_uuid = metrics.run_uuid AND key = 'dim')"
        return usage, logged(Path(name), gamma="gamma", dim=dim)


def logged(folder: Path, *, gamma: str, dim: str) -> np.ndarray:
    """The accuracies in a folder's MLflow store, which shows that the timed command did log them."""
    query = (
        f"SELECT params.value AS gamma, {dim} AS dim, metrics.value AS accuracy "
        "FROM metrics JOIN params USING (run_uuid) WHERE metrics.key = 'accuracy' AND params.key = ?"
    )
    with closing(sqlite3.connect(folder / "mlflow.db")) as store:
        rows = pd.read_sql(query, store, params=[gamma]).astype(float)
    return rows.pivot_table("accuracy", "gamma", "dim").to_numpy()


def check_agreement(ours: np.ndarray, theirs: np.ndarray) -> None:
    """Far stricter than one test image in one split."""
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9, strict=True, err_msg="The accuracies differ.")


def time_library(study: Study, report: Report) -> None:
    first_split = study._replace(train=study.train[:1], test=study.test[:1])
    peers = [("`GridSearchCV`", with_grid_search, 1, 100), ("a slicing loop", with_slicing_loop, 3, 18)]
    with cores(1):
        with_compare(first_split), with_slicing_loop(first_split)  # imports and first calls are not timed
        seconds, ours = timed(partial(with_compare, study), repeats=5)
        for name, peer, repeats, target in peers:
            peer_seconds, theirs = timed(partial(peer, study), repeats)
            check_agreement(ours, theirs)
            report.speedup(f"`compare` against {name}, one core", seconds, peer_seconds, at_least=target)


def time_command(study: Study, report: Report) -> None:
    with cores(2):
        usages, accuracies = zip(*(with_command(study) for _ in range(3)), strict=True)
        peer, theirs = with_usual_script(study)
    check_agreement(accuracies[-1], theirs)
    seconds, peak = median(usage.seconds for usage in usages), max(usage.peak_bytes for usage in usages)
    report.speedup("`dimlab run` against the usual script, two cores", seconds, peer.seconds, at_least=20)
    report.memory("Their peak memory, all processes", peak, peer.peak_bytes, under=1e9)


def time_help(_: Study, report: Report) -> None:
    ours, peer = (
        median(run_command(command, Path.cwd()).seconds for _ in range(5))
        for command in ([DIMLAB, "--help"], [sys.executable, "-c", "import mlflow"])
    )
    report.speedup("`dimlab --help` against `import mlflow`", ours, peer, at_least=2)


def main() -> int:
    parts = {"library": time_library, "command": time_command, "help": time_help}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=50, help="random splits; the targets are for 50")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts), help="the parts to time")
    options = parser.parse_args()
    study, report = load_study(options.splits), Report("numpy", "scikit-learn", "hydra-core", "mlflow")
    for part in options.only:
        parts[part](study, report)
    return 0 if report.met else 1


if __name__ == "__main__":
    sys.exit(main())
