"""Landmark fits on a million rows, and what landmarks cost in accuracy. Needs DIMLAB_DATA."""

import argparse
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import dimlab
from measure import run_command

LARGE = {"kpca": 1_000_000, "kfda": 1_000_000, "kmmc": 1_000_000, "njw": 1_000_000, "isomap": 200_000}
SCENE = (
    "dataset=indian_pines reducer=klsc protocol=per_class protocol.train=0.1 protocol.repeats=1 output=out"
)


def fit_here(name, n):
    """Print the seconds and the peak memory of one fit, on ten Gaussian classes in 32 dimensions."""
    rng, y = np.random.default_rng(0), np.arange(n) % 10
    X = rng.normal(size=(n, 32))
    for label, mean in enumerate(0.5 * rng.normal(size=(10, 32))):
        X[label::10] += mean
    start = time.perf_counter()
    dimlab.make_reducer(name, n_components=9, n_landmarks=1000).fit(X, y)
    print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)


def fit_apart(name, n):
    code = f"from landmarks import fit_here; fit_here({name!r}, {n})"
    return map(
        float, subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent).split()
    )


def row(met, *cells):
    print(f"| {' | '.join(cells)}{'' if met else ', MISSED'} |", flush=True)
    return met


def scale(names):
    print("\n| Reducer | Rows | Seconds | Peak, GB | Time against a tenth of the rows |\n" + "|---" * 5 + "|")
    for name in names:
        seconds, gigabytes = fit_apart(name, LARGE[name])
        growth = seconds / next(fit_apart(name, LARGE[name] // 10))
        met = seconds < 60 and gigabytes < 2 and (growth <= 12 or name == "isomap")
        yield row(
            met, f"`{name}`", f"{LARGE[name]:,}", f"{seconds:.0f}", f"{gigabytes:.2f}", f"{growth:.1f}x"
        )


def accuracy(names):
    print("\n| Reducer | Exact | 2,000 landmarks |\n|---|---|---|")
    forms = {f"{name} {m}": dimlab.make_reducer(name, n_landmarks=m) for name in names for m in (None, 2000)}
    summary = dimlab.compare(
        dimlab.load_dataset("usps"), reducers=forms, dims=30, tune="none", n_jobs=1
    ).summary
    for name, (exact, rough) in zip(names, summary.selected_accuracy.to_numpy().reshape(-1, 2), strict=True):
        yield row(exact - rough <= 0.01, f"`{name}`", f"{exact:.2%}", f"{rough:.2%}")


def scene(names):
    with TemporaryDirectory() as folder:
        seconds = run_command([sys.executable, "-m", "dimlab", "run", *SCENE.split()], Path(folder)).seconds
        print(f"\nIndian Pines, classified and mapped: {seconds:.1f} s")
        yield seconds < 30 and Path(folder, "out/map.png").exists()


def main() -> int:
    parts = {"scale": scale, "accuracy": accuracy, "scene": scene}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--methods", nargs="+", choices=LARGE, default=list(LARGE))
    options = parser.parse_args()
    return int(sum(not met for part in options.only for met in parts[part](options.methods)) > 0)


if __name__ == "__main__":
    sys.exit(main())
