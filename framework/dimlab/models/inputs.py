"""New files, data frames and arrays as rows like those that a model was trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from dimlab.components.dataset import Data
from dimlab.errors import InputError
from dimlab.numerics.rows import Array, blocks
from dimlab.reading.dispatch import new_rows, reader_for
from dimlab.reading.tables import TableOptions
from dimlab.reading.tables.cells import Column
from dimlab.reading.tables.sheet import Sheet

Chunk = tuple[Sequence[Any], Array]  # a name for each input, and its row


@dataclass(frozen=True)
class Intake:
    """
    width: the number of values in a row.
    gaps: whether a value may be missing.
    recipe: as in `Data`.
    """

    width: int
    gaps: bool
    recipe: dict[str, Any]

    @classmethod
    def of(cls, data: Data) -> Self:
        width = data.X.shape[1]
        recipe = dict(data.recipe) or _table_recipe(width, data.feature_names, data.categories)
        return cls(width, data.kind == "table", recipe)

    def chunks(self, inputs: Any) -> Iterator[Chunk]:
        """From an array, a data frame, a path, or a list of paths."""
        for names, rows in self._read(inputs):
            if rows.ndim != 2 or rows.shape[1] != self.width:
                raise InputError(
                    f"X has shape {rows.shape}, but the model takes rows of {self.width} values. "
                    "Give a row per sample, or the paths of files."
                )
            for part in blocks(len(rows), self.width):
                wrong = np.isinf(rows[part]) if self.gaps else ~np.isfinite(rows[part])
                if wrong.any():
                    raise InputError(
                        f"Input {names[part][int(wrong.any(axis=1).argmax())]} has NaN or infinity. "
                        "Remove it or fill in the values."
                    )
                yield names[part], rows[part]

    def _read(self, inputs: Any) -> Iterator[Chunk]:
        listed = inputs if isinstance(inputs, list | tuple) and inputs else [inputs]
        if all(isinstance(item, str | PathLike) for item in listed):
            paths = [Path(item).expanduser() for item in listed]
            readers = [reader_for(path) for path in paths]  # a mistyped path stops it before any output
            for path, reader in zip(paths, readers, strict=True):
                for names, rows in new_rows(path, self._recipe_for(reader)):
                    yield [_full_name(path, reader, name) for name in names], rows
        elif isinstance(inputs, pd.DataFrame):
            yield inputs.index, self._frame_rows(inputs)
        else:
            try:
                rows = np.asarray(inputs, dtype=float)
            except (TypeError, ValueError) as error:
                raise InputError(f"X must be paths, a data frame or a matrix of numbers: {error}") from None
            yield range(len(rows) if rows.ndim else 0), rows

    def _recipe_for(self, reader: str) -> dict[str, Any]:
        """Rows of plain numbers may come as a table or as an array, whichever the training rows were."""
        recipe = self.recipe
        if reader == "table" and recipe["reader"] == "arrays" and recipe["form"] != "images":
            return _table_recipe(self.width, None, {})
        if reader == "arrays" and recipe["reader"] == "table" and not recipe["categories"]:
            matrix = {"reader": "arrays", "features": "", "form": "matrix", "shape": [self.width]}
            return matrix | {"white": 1, "crop": None, "size": None}
        return recipe

    def _frame_rows(self, frame: pd.DataFrame) -> Array:
        recipe = self.recipe if self.recipe["reader"] == "table" else _table_recipe(self.width, None, {})
        sheet, positions = Sheet("X", frame, list(map(str, frame.columns))), list(range(frame.shape[1]))
        names = [recipe["header"][at] for at in recipe["features"]] if recipe["header"] else sheet.header
        if names and names != sheet.header:
            if lacking := [name for name in names if len(sheet.named(name)) != 1]:
                raise InputError(f"X lacks, or repeats, the columns {', '.join(map(repr, lacking[:20]))}.")
            positions = [sheet.named(name)[0] for name in names]
        rows = np.empty((len(frame), len(positions)))
        options = TableOptions(missing=recipe["missing"], letter_case=recipe["letter_case"])
        for at, position in enumerate(positions if len(frame) else ()):
            column, categories = Column(sheet, position, options), recipe["categories"].get(str(at))
            rows[:, at] = column.numbers() if categories is None else column.codes(tuple(categories))
        return rows


def _table_recipe(width: int, names: Sequence[str] | None, categories: Any) -> dict[str, Any]:
    """For rows that came from no file."""
    return {
        "reader": "table",
        "header": names and list(names),
        "width": width,
        "label": None,
        "features": list(range(width)),
        "decimal": None,
        "missing": None,
        "letter_case": "match",
        "categories": {str(at): list(known) for at, known in categories.items()},
    }


def _full_name(path: Path, reader: str, name: str) -> str:
    """A reader's name for an input, with the path in front: files in different folders share names."""
    if reader == "arrays":
        return f"{path}:{name}"
    return str((path if reader == "images" and name != path.name else path.parent) / name)
