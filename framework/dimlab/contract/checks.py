"""A check, and what checks have in common."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.estimator_checks import check_estimator

from dimlab.errors import DimlabError
from dimlab.numerics.rows import Array

Check = Callable[[Any], None]


class Breach(DimlabError, AssertionError):
    """A component does not keep the contract."""


class Sample(NamedTuple):
    X: Array
    y: Array
    new: Array
    new_y: Array


def sample() -> Sample:
    """Three classes that touch, of unequal size, in 6 positive features. No two distances are equal."""
    rng = np.random.default_rng(1)
    y = rng.permutation(np.repeat([0, 1, 2], [26, 30, 34]))
    means = np.array([[0, 0, 0, 0, 0, 0], [4, 0.5, 0, 1, 0, 0], [1.5, 3.2, 1, 0, 0, 0]])
    X, new = 6 + means[y] + rng.normal(size=(2, len(y), 6)) * [1.1, 0.9, 0.7, 0.55, 0.4, 0.3]
    return Sample(X, y, new, y)


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


def require_same(actual: Array, expected: Array, otherwise: str, tolerance: float = 1e-6) -> None:
    """The tolerance is a share of the largest expected value."""
    require(actual.shape == expected.shape, f"{otherwise} (Shape {actual.shape}, not {expected.shape}.)")
    error = np.abs(actual - expected).max() / (np.abs(expected).max() or 1)
    require(error <= tolerance, f"{otherwise} (Off by {error:.1e} of the largest value.)")


def estimator(component: Any) -> None:
    """It passes scikit-learn's estimator checks."""
    exempt = {
        name: why for name, why in getattr(component, "exempt", {}).items() if name.startswith("check_")
    }
    results = check_estimator(component, expected_failed_checks=exempt, on_fail=None, on_skip=None)
    failed = {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"}
    lines = (f"\n  {name}: {' '.join(str(error).split())[:300]}" for name, error in failed.items())
    require(not failed, f"It fails scikit-learn's estimator checks:{''.join(lines)}")


def run_check(check: Check, component: Any) -> None:
    """Notes and warnings are no breach, and the sample is too small to avoid them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check(component)
