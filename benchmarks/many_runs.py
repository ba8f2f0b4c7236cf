"""What a run costs outside its numerics, in a long sweep and in repeating that sweep once it is finished.

    python benchmarks/many_runs.py [--runs 2000]

Each figure is a whole command, start-up included, with a new SQLite store. Memory is compared with that of a
sweep a tenth as long.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from measure import Usage, run_command

MILLISECONDS_A_RUN = 30
MEMORY_GROWTH = 1.25


def sweep(runs: int, folder: Path, output: str) -> tuple[Usage, float]:
    """Its usage, and the CPU seconds of all its processes."""
    keys = ["dataset=iris", "protocol=per_class", "protocol.train=25", "protocol.repeats=2", "reducer=pca"]
    keys += [
        "classifier.n_neighbors=range(1,21)",
        f"seed=range({runs // 20})",
        "n_jobs=1",
        f"output={output}",
    ]
    before = os.times()
    usage = run_command([sys.executable, "-m", "dimlab", "run", "-m", *keys], folder)
    after = os.times()
    return usage, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000, help="a multiple of 200")
    runs = parser.parse_args().runs
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        short, _ = sweep(runs // 10, Path(small), "first")
        first, first_cpu = sweep(runs, Path(large), "first")
        again, again_cpu = sweep(runs, Path(large), "again")
        summary = pd.read_csv(Path(large, "first/summary.csv"))
        if len(summary) != runs or not summary.equals(pd.read_csv(Path(large, "again/summary.csv"))):
            raise SystemExit("The repeat did not give the stored results.")
    # `seconds` charges shared work to each run that uses it, so it could flatter. Nothing is taken off.
    cost, repeat = (1000 * usage.seconds / runs for usage in (first, again))
    growth = first.peak_bytes / short.peak_bytes
    rows = [
        (
            "A run, numerics included",
            cost,
            MILLISECONDS_A_RUN,
            " ms",
            f"{1000 * first_cpu / runs:.1f} ms of CPU",
        ),
        (
            "A run, repeated",
            repeat,
            min(cost, MILLISECONDS_A_RUN) / 5,
            " ms",
            f"{1000 * again_cpu / runs:.1f} ms of CPU",
        ),
        (
            "Peak memory, against a tenth of the runs",
            growth,
            MEMORY_GROWTH,
            "x",
            f"{first.peak_bytes / 1e6:.0f} MB",
        ),
    ]
    print(f"| {runs} runs | Result | | Target |\n|---|---|---|---|")
    for name, value, limit, unit, detail in rows:
        missed = "" if value < limit else ", MISSED"
        print(f"| {name} | {value:.2f}{unit} | {detail} | under {limit:.3g}{unit}{missed} |")
    return int(any(value >= limit for _, value, limit, *_ in rows))


if __name__ == "__main__":
    sys.exit(main())
