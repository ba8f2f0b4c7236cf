"""`fit` and `transform` of single reducers, against the fastest peer setting that gives the same answer.

By default it times the headline cases. `--sets`, `--rows` and `--methods` choose any others.
Ends with status 1 if a target is missed. Needs DIMLAB_DATA.
"""

import argparse
import sys
import time
import tracemalloc
import warnings
from functools import cache
from itertools import product

import numpy as np
from scipy.linalg import subspace_angles
from scipy.stats import gmean
from sklearn.base import clone
from sklearn.datasets import make_swiss_roll

import dimlab
from dimlab.registry.catalogue import entries
from peers import OWN_PEERS, PLAIN_PEERS, contenders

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
SETS = ("orl", "mstar", "mnist", "usps", "indian_pines", "letter", "roll")
SAME_ANSWER = 1e-3  # the largest angle between the two results' columns, in radians
NEW_ROWS = 1000


@cache
def shuffled(name):
    if name == "roll":
        X, along = make_swiss_roll(10_000 + NEW_ROWS, random_state=0)
        return X, np.digitize(along, np.quantile(along, [0.25, 0.5, 0.75]))
    data = dimlab.load_dataset(name)
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.unique(data.copy_sets, return_index=True)[1])[: 10_000 + NEW_ROWS]
    # A faint jitter leaves no two neighbours equally near, so that "the same answer" is defined.
    return data.X[rows] + 1e-4 * data.X.std() * rng.normal(size=(len(rows), data.X.shape[1])), data.y[rows]


def least_time(work, patience):
    """The best of up to 20 tries within `patience` seconds, and the last result."""
    seconds = []
    time.sleep(min(0.1, patience))  # the last contender's BLAS threads are still spinning
    while len(seconds) < 20 and sum(seconds) < patience:
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def timings(estimator, X, y, new, patience):
    """Seconds to fit, seconds to map the new rows (NaN if it cannot), and the training coordinates."""
    fit, known = least_time(lambda: estimator.fit_transform(X, y), patience)
    maps = hasattr(estimator, "transform")
    return fit, least_time(lambda: estimator.transform(new), patience / 4)[0] if maps else np.nan, known


def peak_megabytes(estimator, X, y):
    tracemalloc.start()
    clone(estimator).fit_transform(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def angle(ours, theirs):
    return subspace_angles(ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)).max()


def measure(method, name, n, options):
    """Print a row, and return the ratios for `fit` and `transform` if a peer gave the same answer."""
    rows, labels = shuffled(name)
    X, y, new = rows[:n], labels[:n], rows[-NEW_ROWS:]
    ours, peers = contenders(method, X, y, 2 if name == "roll" else min(30, X.shape[1] // 2))
    try:
        fit, transform, known = timings(ours, X, y, new, options.patience)
    except dimlab.NotApplicable:
        return None
    agreeing = []
    for setting, peer in peers.items():
        try:
            *seconds, theirs = timings(peer, X, y, new, options.patience)
        except (ValueError, RuntimeError):
            continue
        if theirs.shape == known.shape and angle(known, theirs) < SAME_ANSWER:
            agreeing.append((*seconds, setting))
    cells, ratios = ["none agrees" if peers else "no peer", "", "", ""], None
    if agreeing:
        peer_fit, peer_transform, setting = min(agreeing)
        ratios = peer_fit / fit, peer_transform / transform
        memory = f"{peak_megabytes(peers[setting], X, y):.0f}" if options.memory else ""
        cells = [f"{setting}, {peer_fit:.3g}", *(f"{r:.1f}x" if r == r else "" for r in ratios), memory]
    memory = f"{peak_megabytes(ours, X, y):.0f}" if options.memory else ""
    target = HEADLINE.get((method, name)) if n == 5000 else None
    verdict = "" if target is None else f"{target}x" + ("" if ratios and ratios[0] >= target else ", MISSED")
    if method == "isomap" and target and ratios and options.memory:
        verdict += "; half the memory" + ("" if 2 * float(memory) <= float(cells[-1]) else ", MISSED")
    row = [f"`{method}`", name, len(X), f"{fit:.3g}", f"{transform:.2g}", *cells, memory, verdict]
    print(f"| {' | '.join(map(str, row))} |", flush=True)
    return ratios


def main() -> int:
    everything = [name for name in entries("reducer") if name != "auto"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", help="reducers; `all`; `sklearn` or `plain` by their peers")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--rows", nargs="+", type=int, default=[200, 2000, 10_000])
    parser.add_argument("--patience", type=float, default=2, help="seconds spent on repeats of one timing")
    parser.add_argument("--no-memory", dest="memory", action="store_false", help="skip the traced fits")
    options = parser.parse_args()
    groups = {"all": everything, "sklearn": list(OWN_PEERS), "plain": list(PLAIN_PEERS)}
    methods = [name for given in options.methods or () for name in groups.get(given, [given])]
    sizes = {
        (name, min(n, len(shuffled(name)[0]))): None
        for name in options.sets * bool(methods)
        for n in options.rows
    }
    cases = [(m, *size) for m, size in product(methods, sizes)] or [(*case, 5000) for case in HEADLINE]
    warnings.simplefilter("ignore")
    dimlab.make_reducer("isomap").fit(shuffled("roll")[0][:1600])  # compiling is not timed
    print("| Reducer | Data | Rows | Fit, s | Map, s | Peer, s | Fit | Map | Peer, MB | MB | Target |")
    print("|---" * 11 + "|")
    results = {case: measure(*case, options) for case in cases}
    ratios = np.array([ratio for case, ratio in results.items() if ratio and case[0] in OWN_PEERS]).reshape(
        -1, 2
    )
    fits, transforms = ratios[:, 0], ratios[~np.isnan(ratios[:, 1]), 1]
    for what, column in (("fit", fits), ("transform", transforms)):
        if len(column):
            print(f"\nscikit-learn, {what}: geometric mean {gmean(column):.1f}x, least {column.min():.2f}x")
    missed = [
        c for c, ratio in results.items() if c[2] == 5000 and (ratio or [0])[0] < HEADLINE.get(c[:2], 0)
    ]
    return int(bool(missed) or (len(fits) and (gmean(fits) < 3 or ratios[~np.isnan(ratios)].min() < 0.9)))


if __name__ == "__main__":
    sys.exit(main())
