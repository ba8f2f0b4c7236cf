"""A sweep of a minute or more, through the command with MLflow, on one core and on two."""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

from measure import Report, cores, run_command

SWEEP = ["dataset=digits", "reducer=kpca,kfda,kmmc,lpp,isomap"]


def sweep(count: int, seeds: int) -> tuple[float, list[tuple[str, ...]]]:
    """The seconds on `count` cores, and the scores."""
    command = [sys.executable, "-m", "dimlab", "run", "-m", *SWEEP, f"seed=range({seeds})", "output=out"]
    with tempfile.TemporaryDirectory() as folder, cores(count):
        seconds = run_command(command, Path(folder)).seconds
        with Path(folder, "out/summary.csv").open(encoding="utf-8-sig") as file:
            return seconds, [(r["run"], r["status"], r["selected_accuracy"]) for r in csv.DictReader(file)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4, help="lengthens the sweep")
    seeds = parser.parse_args().seeds
    report = Report()
    (one, alone), (two, together) = sweep(1, seeds), sweep(2, seeds)
    if alone != together:
        raise SystemExit("The scores differ between one core and two.")
    report.speedup(f"{len(alone)} runs on two cores, against one", two, one, at_least=1.7)
    if one < 60:
        raise SystemExit("The sweep took under a minute on one core. Raise --seeds.")
    return 0 if report.met else 1


if __name__ == "__main__":
    sys.exit(main())
