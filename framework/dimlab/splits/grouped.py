"""Protocols for rows that are not independent: those of one subject, or of one patch of a scene."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np

from dimlab.components.dataset import Data
from dimlab.components.parameters import Bounds, Count
from dimlab.errors import InputError
from dimlab.numerics.rows import Array
from dimlab.splits.dealing import deal_groups
from dimlab.splits.protocols import Drawn, Folds
from dimlab.splits.split import Split, testing


class Groups(Drawn):
    """Folds that never part a group, with the classes as level as that allows.

    folds: the number of folds; with no more groups than this, each group is tested on its own.
    """

    folds: Folds = 5

    def draw(self, data: Data, sets: Array, rng: np.random.Generator) -> Iterator[Split]:
        if data.groups is None:
            raise InputError(
                f"{data.name} has no groups. Name the column that holds them with dataset.groups."
            )
        return _folds(data, data.groups, self.folds, rng, "a single group. Name another column, or protocol")


class Blocks(Drawn):
    """Folds of square blocks of a scene, as neighbouring pixels flatter a random split.

    folds: the number of folds.
    size: a block's side in pixels; by default a tenth of the scene's shorter side.
    gap: pixels this near to a test pixel do not train.
    """

    folds: Folds = 5
    size: Count | None = None
    gap: Annotated[int, Bounds(0, 1000)] = 1

    def draw(self, data: Data, sets: Array, rng: np.random.Generator) -> Iterator[Split]:
        from scipy.ndimage import maximum_filter

        if data.scene is None:
            raise InputError(f"{data.name} is not a scene, so it has no blocks. Choose another protocol.")
        shape, (rows, columns) = data.scene.cube.shape[:2], data.scene.pixels.T
        size = self.size or max(min(shape) // 10, 4 * self.gap) or 1
        blocks = rows // size * shape[1] + columns // size
        for split in _folds(data, blocks, self.folds, rng, "a single block. Give a smaller protocol.size"):
            tested = np.zeros(shape, dtype=bool)
            tested[rows[split.test], columns[split.test]] = True
            is_near = maximum_filter(tested, 2 * self.gap + 1)[rows, columns]
            yield replace(split, train=np.flatnonzero(~is_near))


def _folds(data: Data, groups: Array, count: int, rng: np.random.Generator, too_few: str) -> Iterator[Split]:
    count = min(count, len(np.unique(groups)))
    if count < 2:
        raise InputError(f"All the rows of {data.name} lie in {too_few}.")
    folds = deal_groups(data.labels, groups, count, rng)
    return (testing(folds == fold, groups) for fold in range(count))
