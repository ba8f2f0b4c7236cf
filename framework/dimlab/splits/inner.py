"""Splits of a split's training rows, on which every choice is made."""

import numpy as np

from dimlab.components.dataset import Data
from dimlab.splits.split import Split, deal

FOLDS = 5
ENOUGH_VALIDATION_ROWS = 2000


def inner_splits(data: Data, outer: Split, rng: np.random.Generator) -> list[Split]:
    """Stratified folds of `outer.train`. There are none if no class has two rows."""
    labels = data.labels[outer.train]
    folds = deal(labels, FOLDS, rng)
    folds[np.bincount(labels)[labels] == 1] = -1  # nothing could recognise the only row of a class
    # On a large set a few folds already give a precise score.
    used = int(np.ceil(FOLDS * ENOUGH_VALIDATION_ROWS / len(labels)))
    return [
        Split(outer.train[folds != fold], outer.train[folds == fold])
        for fold in np.unique(folds[folds >= 0])[:used]
    ]
