"""Splits that come with the data."""

from collections.abc import Sequence

import numpy as np

from dimlab.components.dataset import Data
from dimlab.errors import InputError
from dimlab.splits.protocols import Protocol
from dimlab.splits.split import Split, testing


class Predefined(Protocol):
    """The set's own split."""

    def splits(self, data: Data, rng: np.random.Generator) -> Sequence[Split]:
        if data.is_test is None:
            raise InputError(f"{data.name} has no split of its own. Choose another protocol.")
        return [testing(data.is_test, data.groups)]
