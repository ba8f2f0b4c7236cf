"""Measured fits as Markdown, and whether they meet their targets."""

import numpy as np
import pandas as pd

from fit_cases import is_plain
from peers import ADAPTED_PEERS, OWN_PEERS, PLAIN_PEERS

HEADLINE_ROWS = 5000
HEADLINE = {
    ("isomap", "mnist"): 4,
    ("isomap", "roll"): 4,
    ("lle", "mnist"): 5,
    ("lle", "roll"): 5,
    ("hessian_lle", "roll"): 5,
    ("ltsa", "roll"): 5,
    ("kpca", "mnist"): 2,
    ("lda", "mnist"): 2,
    ("laplacian", "mnist"): 2,
    ("mds", "mnist"): 2,
}
MEAN_TARGET = 3
NOISE = 0.9  # a ratio below this is slower by more than the noise


def line(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*cells):
    line(*cells)
    print("|---" * len(cells) + "|")


def number(value, form=".3g", unit=""):
    return "" if pd.isna(value) else f"{value:{form}}{unit}"


def times(ratio):
    return number(ratio, ".2f" if ratio < 1 else ".1f", "x")


def gmean(ratios):
    return np.exp(np.log(ratios).mean())


def with_ratios(results):
    """Ratios exist only where the answers agree."""
    agrees = results.outcome == "agrees"
    return results.assign(
        agrees=agrees,
        fit_ratio=(results.peer_fit / results.fit).where(agrees),
        map_ratio=(results.peer_map / results["map"]).where(agrees),
    )


def targets(case):
    """Whether each headline target of this case is met."""
    target = HEADLINE.get((case.method, case.data)) if case.rows == HEADLINE_ROWS else None
    met = {f"{target}x": case.fit_ratio >= target} if target else {}
    if met and case.method == "isomap":
        met["half the memory"] = case.agrees and 2 * case.mb <= case.peer_mb
    return met


def print_heading():
    heading(
        "Reducer", "Data", "Rows", "Fit, s", "Map, s", "Peer, s", "Fit", "Map", "Peer, MB", "MB", "Target"
    )


def print_case(case):
    peer = "" if pd.isna(case.peer) else f"{case.peer}, {case.peer_fit:.3g}"
    line(
        *(f"`{case.method}`", case.data, case.rows, number(case.fit), number(case.map, ".2g")),
        peer if case.agrees else f"{case.outcome}: {peer}".removesuffix(": "),
        *(times(case.fit_ratio), times(case.map_ratio), number(case.peer_mb, ".0f"), number(case.mb, ".0f")),
        "; ".join(target + ", MISSED" * (not met) for target, met in targets(case).items()),
    )


def print_grid(results, sizes):
    """A row for each reducer. A set with too few rows counts under the least size that takes all of it."""
    results = results.assign(asked=[min(size for size in sizes if size >= n) for n in results.rows])
    fits = (f"Fit, {size:,}" for size in sizes)
    print()
    heading("Reducer", "Peer", *fits, "Least", "Map", "Least", "MB, ours / peer", "Agree")
    for method, cases in results[results.outcome != "not applicable"].groupby("method", sort=False):
        agreeing = cases[cases.agrees]
        largest = agreeing[agreeing.asked == agreeing.asked.max()]
        line(
            f"`{method}`",
            ", ".join(sorted({library(setting) for setting in agreeing.peer}, key=str.lower))
            if method not in ADAPTED_PEERS
            else "wrapped",
            *(times(gmean(cases.fit_ratio[cases.asked == size])) for size in sizes),
            *map(times, (cases.fit_ratio.min(), gmean(cases.map_ratio), cases.map_ratio.min())),
            f"{largest.mb.max():.0f} / {largest.peer_mb.max():.0f}" if len(largest) else "",
            f"{len(agreeing)} of {len(cases)}",
        )


def library(setting):
    return "SciPy" if is_plain(setting) else "Tapkee" if setting.startswith("Tapkee") else "scikit-learn"


def print_means(results):
    """Returns whether the methods that scikit-learn has and we write meet their targets."""
    agreeing = results[results.agrees]
    own = agreeing[agreeing.method.isin(OWN_PEERS)]
    groups = {
        "Methods that scikit-learn has and we write": own,
        "Those, where scikit-learn or Tapkee gives the same answer": own[
            ~own.peer.map(is_plain).astype(bool)
        ],
        "Methods that it lacks": agreeing[agreeing.method.isin(PLAIN_PEERS)],
        "Wrapped estimators": agreeing[agreeing.method.isin(ADAPTED_PEERS)],
    }
    print()
    for title, cases in groups.items():
        for what, ratios in (("fit", cases.fit_ratio), ("transform", cases.map_ratio.dropna())):
            if len(ratios):
                mean, least = times(gmean(ratios)), times(ratios.min())
                print(f"- {title}, {what}: geometric mean {mean}, least {least}, {len(ratios)} cases")
    for what, column in (("Fits", "fit_ratio"), ("Maps", "map_ratio")):
        slow = agreeing[agreeing[column] < NOISE].sort_values(column)
        named = [f"`{c.method}` {c.data} {c.rows} ({times(getattr(c, column))})" for c in slow.itertuples()]
        print(f"\n{what} slower than {NOISE}x: {', '.join(named) or 'none'}")
    slower = (own[["fit_ratio", "map_ratio"]] < NOISE).any(axis=None)
    return not (slower or gmean(own.fit_ratio) < MEAN_TARGET)
