"""Refusing a fit that cannot fit, before it allocates."""

from functools import cache

import psutil

from dimlab.errors import InputError, NotApplicable


@cache
def memory_budget() -> int:
    """The bytes that fits may use."""
    return int(0.8 * psutil.virtual_memory().total)


def require_readable(what: object, n_values: float) -> None:
    """Raise `InputError` unless this many values, as 8-byte floats, fit in a third of the memory."""
    if 8 * n_values > memory_budget() / 3:
        raise InputError(
            f"{what} would take {8 * n_values / 1e9:,.1f} GB, past the limit of "
            f"{memory_budget() / 3e9:.1f} GB, a third of the memory budget. "
            "Use fewer rows or columns, or shrink images with dataset.size."
        )


def require_square(n_rows: int, copies: float) -> None:
    """Raise `NotApplicable` unless this many n x n matrices fit in memory."""
    need = 8 * copies * n_rows**2
    if need > memory_budget():
        raise NotApplicable(
            f"An exact fit on {n_rows:,} rows needs about {need / 1e9:.1f} GB of memory, and the budget is "
            f"{memory_budget() / 1e9:.1f} GB. Set n_landmarks (such as 1000), or train on fewer rows."
        )
