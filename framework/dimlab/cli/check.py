"""`dimlab check`: whether components keep the contract."""

from argparse import ArgumentParser
from collections import Counter

from dimlab.contract.verdicts import CONTRACTS, examine_named, kinds_of
from dimlab.registry import catalogue


def main(argv: list[str]) -> int:
    parser = ArgumentParser(
        prog="dimlab check",
        description="Check that reducers, kernels, classifiers and data sets keep the contract.",
        epilog="plugins=[FILE.py] loads local files. With no NAME, only their components are checked.",
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every component")
    names = parser.parse_args(argv).names

    chosen = [(kind, name) for name in dict.fromkeys(names) for kind in kinds_of(name)]
    if not names:
        chosen = [(kind, name) for kind in CONTRACTS for name in catalogue.entries(kind)]
    counts: Counter[str] = Counter()
    for kind, name in chosen:
        verdict = examine_named(kind, name)
        print(verdict, flush=True)
        counts[verdict.status] += 1
    print(", ".join(f"{counts[status]} {status}" for status in ("passed", "failed", "skipped")))
    return 1 if counts["failed"] else 0
