"""Labelled data, and the base of the plugins that load it."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from dimlab.components.component import Component
from dimlab.errors import InputError
from dimlab.numerics.rows import Array


@dataclass(frozen=True, eq=False)
class Data:
    """Rows `X` with their labels `y`. `kind` decides what `preprocess=auto` does."""

    X: Array
    y: Array
    name: str = "data"
    kind: Literal["array", "table", "images", "spectra"] = "array"
    feature_names: tuple[str, ...] | None = None
    image_shape: tuple[int, ...] | None = None
    credit: str = ""

    @cached_property
    def classes(self) -> Array:
        return np.unique(self.y)

    @cached_property
    def labels(self) -> Array:
        """Each row's position in `classes`."""
        return np.searchsorted(self.classes, self.y)

    @cached_property
    def digest(self) -> str:
        """A SHA-256 digest of every value and label."""
        digest = hashlib.sha256(repr((self.X.shape, self.classes.tolist())).encode())
        digest.update(np.ascontiguousarray(self.X, dtype="<f8").data)
        digest.update(np.ascontiguousarray(self.labels, dtype="<i8").data)
        return digest.hexdigest()

    def validate(self) -> None:
        """Raise `InputError` unless a classifier can be trained and tested on these rows."""
        if self.X.ndim != 2 or 0 in self.X.shape:
            raise InputError(
                f"{self.name}: X has shape {self.X.shape}. Give a row per sample and a column per feature."
            )
        if self.y.shape != self.X.shape[:1]:
            raise InputError(
                f"{self.name}: X has {len(self.X)} rows but y has shape {self.y.shape}. Give one label a row."
            )
        if not np.isfinite(self.X).all():
            row, column = np.argwhere(~np.isfinite(self.X))[0]
            where = repr(self.feature_names[column]) if self.feature_names else column
            raise InputError(
                f"{self.name}: X has NaN or infinity, first in row {row}, column {where}. "
                "Remove those rows or fill in the values."
            )
        if len(self.classes) < 2:
            raise InputError(
                f"{self.name}: every row has the label {self.classes.tolist()[0]!r}, a single class. "
                "Classification needs at least two classes."
            )


class Dataset(Component, ABC):
    """Loads labelled data. Its parameters are the `dataset.*` keys."""

    @abstractmethod
    def load(self) -> Data:
        """Read the data, or raise `InputError` saying what is missing."""
