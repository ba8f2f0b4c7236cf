"""Which runs of a ranking can be told from its best."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np
from scipy.special import betainc, stdtr

from dimlab.numerics.rows import Array
from dimlab.scores.result import RunResult
from dimlab.statistics.holm import RATE, holm
from dimlab.statistics.intervals import corrected_variance


@dataclass(frozen=True)
class Verdict:
    p_value: float  # adjusted for all the ranking's pairs; 1 for the best; NaN if tested on other rows
    tied_with_best: bool  # no difference was shown, which does not show that there is none
    test: str


def against_best(ranked: Sequence[RunResult]) -> list[Verdict]:
    """A verdict for each run of a ranking, whose first is the best."""
    if not ranked:
        return []
    best, *others = ranked
    # Any run might have come first, so the family is every pair, and not just those with the winner.
    adjusted = holm(np.array([p_value(best, run) for run in others]), comb(len(ranked), 2))
    test = "McNemar's exact test" if len(best.splits) == 1 else "corrected resampled t-test"
    return [Verdict(float(p), not p <= RATE, test) for p in (1, *adjusted)]


def p_value(first: RunResult, second: RunResult) -> float:
    """Two-sided, for equal accuracy. NaN unless the two were tested on the same rows."""
    rows = [np.concatenate([split.test_rows for split in run.splits]) for run in (first, second)]
    if len(first.splits) != len(second.splits) or not np.array_equal(*rows):
        return np.nan
    by_rows = _mcnemar(np.bincount(rows[0], _credit(first) - _credit(second)))
    if len(first.splits) == 1:
        return by_rows
    # A few splits can agree by luck, or by sharing their test rows, so the rows must bear them out.
    differences = first.selected - second.selected
    error = np.sqrt(corrected_variance(differences, first.splits))
    by_splits = 2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error) if error else 0
    return max(by_rows, float(by_splits))


def _credit(run: RunResult) -> Array:
    """What each prediction adds to its split's accuracy."""
    return np.concatenate([(split.predicted == split.truth) / len(split.truth) for split in run.splits])


def _mcnemar(leads: Array) -> float:
    """From each row's lead of one run over the other. Exact if each row was tested once.

    Leads of unequal size count as the number of equal ones that has the same sum and variance.
    """
    if not leads.any():
        return 1.0
    unit = np.square(leads).sum() / np.abs(leads).sum()
    fewer, more = sorted([leads[leads > 0].sum() / unit, -leads[leads < 0].sum() / unit])
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))
