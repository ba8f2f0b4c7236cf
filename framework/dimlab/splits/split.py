"""A split: which rows train, and which test."""

from dataclasses import dataclass

import numpy as np

from dimlab.numerics.rows import Array


@dataclass(frozen=True, eq=False)
class Split:
    """
    train, test: positions in the data set.
    groups: of every row of the data set, if rows belong together. Inner splits keep them together too.
    """

    train: Array
    test: Array
    groups: Array | None = None


def testing(is_test: Array, groups: Array | None = None) -> Split:
    # Half the usual width, since leaving one out has as many splits as rows.
    rows = np.arange(len(is_test), dtype=np.int32)
    return Split(rows[~is_test], rows[is_test], groups)
