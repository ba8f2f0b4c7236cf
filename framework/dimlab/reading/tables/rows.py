"""From sheets to labelled rows, and from new files to rows of the same kind."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dimlab.components.dataset import Data
from dimlab.errors import InputError
from dimlab.numerics.rows import Array, blocks
from dimlab.reading.tables.cells import Column
from dimlab.reading.tables.formats import read_sheets
from dimlab.reading.tables.options import TableOptions, listed
from dimlab.reading.tables.roles import LABEL_NAMES, id_evidence, infer_label
from dimlab.reading.tables.sheet import Sheet

Categories = dict[int, tuple[str, ...]]


def read_table(path: Path, options: TableOptions, test_path: Path | None = None) -> Data:
    """A labelled table. The first file alone decides what each column is."""
    [sheet] = read_sheets(path, options)
    columns = [Column(sheet, position, options) for position in range(sheet.width)]
    label, groups, features = _assign(sheet, columns, options)
    recipe: dict[str, Any] = {
        "reader": "table",
        "header": sheet.header and sheet.header[: sheet.width],
        "width": sheet.width,
        "label": label.position,
        "features": [column.position for column in features],
        "decimal": sheet.decimal,
        "missing": sorted(options.missing_marks()) if options.missing is not None else None,
        "letter_case": options.letter_case,
    }
    parts = [[*features, label, *groups]]
    if test_path is not None:
        [test] = read_sheets(test_path, options, recipe["header"] or [""])
        test.decimal = test.decimal or sheet.decimal
        parts.append(
            [Column(test, at, options) for at in _match(test, recipe, [c.position for c in parts[0]])]
        )
    count = len(features)
    categories: Categories = {
        at: _names([part[at] for part in parts])
        for at, column in enumerate(features)
        if column.declared or not column.is_numeric
    }
    recipe["categories"] = {str(at): list(names) for at, names in categories.items()}
    rows = _joined([_rows(part[:count], categories) for part in parts])
    kept = _joined([_labelled(part[count], options) for part in parts])
    kept_rows = slice(None) if kept.all() else kept
    y = _labels([part[count] for part in parts], kept_rows)
    group_of = _groups([part[-1] for part in parts])[kept_rows] if groups else None
    return Data(
        rows[kept_rows],
        y,
        name=Path(path.name.removesuffix(".gz")).stem,
        kind="table",
        feature_names=tuple(sheet.name(column.position) or column.title for column in features),
        categories=categories,
        groups=group_of,
        is_test=None if test_path is None else (np.arange(len(rows)) >= len(sheet.cells))[kept_rows],
        recipe=recipe,
        notes=tuple(note for part in parts for note in part[0].sheet.notes),
    )


def frame_rows(frame: pd.DataFrame) -> tuple[Array, Categories]:
    """Every column of a data frame as a feature, and the names in those that are categorical."""
    if frame.empty:
        return np.empty(frame.shape), {}
    sheet, options = Sheet("X", frame, list(map(str, frame.columns))), TableOptions(letter_case="match")
    columns = [Column(sheet, position, options) for position in range(frame.shape[1])]
    categories = {at: column.names() for at, column in enumerate(columns) if not column.is_numeric}
    return _rows(columns, categories), categories


def new_rows(path: Path, recipe: Mapping[str, Any]) -> Iterator[tuple[list[str], Array]]:
    """Chunks of a new table, labelled or not: a name for each row, and the rows as in training."""
    options = TableOptions(missing=recipe["missing"], letter_case=recipe["letter_case"])
    categories = {int(at): tuple(names) for at, names in recipe["categories"].items()}
    positions = None
    for sheet in read_sheets(path, options, recipe["header"] or [""], whole=False):
        sheet = replace(sheet, decimal=sheet.decimal or recipe["decimal"])
        positions = positions or _match(sheet, recipe, recipe["features"])
        rows = _rows([Column(sheet, position, options) for position in positions], categories)
        yield [f"{path.name}:{row}" for row in sheet.cells.index], rows
    if positions is None:
        raise InputError(f"{path.name} has no rows of data.")


def _assign(
    sheet: Sheet, columns: list[Column], options: TableOptions
) -> tuple[Column, list[Column], list[Column]]:
    """The label, the column of groups if there is one, and the features."""
    label, groups, drop, keep, categorical = (
        [columns[sheet.find(given, key)] for given in listed(getattr(options, key))]
        for key in ("label", "groups", "drop", "keep", "categorical")
    )
    label = label or ([] if sheet.label is None else [columns[sheet.label]])
    roles = [*label, *groups, *set(drop), *set(keep)]
    if twice := [column for column in roles if roles.count(column) > 1]:
        raise InputError(f"{sheet.source}: {twice[0].title} is in two of label, groups, drop and keep.")
    for column in categorical:
        column.declared = True
    free = [column for column in columns if column not in (*label, *groups, *drop)]
    features = []
    for column in free:
        if (
            column in keep
            or column in categorical
            or (not label and sheet.name(column.position).casefold() in LABEL_NAMES)
        ):
            features.append(column)
        elif sheet.label is None and column.is_empty:
            sheet.notes.append(f"Left out {column.title}, which is empty.")
        elif sheet.label is None and (evidence := id_evidence(column, free)):
            sheet.notes.append(
                f"Left out {column.title} as a row id: {evidence}. dataset.keep={column.key} keeps it."
            )
        else:
            features.append(column)
    if len(features) < (1 if label else 2):
        raise InputError(
            f"{sheet.source} needs a label and at least one feature, and has {sheet.width} column(s). "
            + " ".join([*sheet.notes, "Check dataset.delimiter and dataset.drop."])
        )
    if not label:
        label = [infer_label(sheet, [column for column in features if column not in keep])]
        features.remove(label[0])
        sheet.notes.append(f"The label is {label[0].title}. dataset.label chooses another.")
    return label[0], groups, features


def _match(sheet: Sheet, recipe: Mapping[str, Any], wanted: list[int]) -> list[int]:
    """Where these columns of the training table are in another."""
    header, width = recipe["header"], recipe["width"]
    if header and sheet.header and sheet.header[: sheet.width] != header:
        if lacking := [header[at] for at in wanted if len(sheet.named(header[at])) != 1]:
            raise InputError(
                f"{sheet.source} lacks, or repeats, these columns of the training table: "
                f"{', '.join(map(repr, lacking[:20]))}."
            )
        return [sheet.named(header[at])[0] for at in wanted]
    unlabelled = [at for at in range(width) if at != recipe["label"]]
    for count in (len(sheet.columns), sheet.width):
        for layout in (range(width), unlabelled, recipe["features"]):
            places = {at: place for place, at in enumerate(layout)}
            if len(places) == count and all(at in places for at in wanted):
                return [places[at] for at in wanted]
    raise InputError(
        f"{sheet.source} has {sheet.width} columns, but the training table has {width}, with its label."
    )


def _rows(columns: list[Column], categories: Categories) -> Array:
    values = [c.codes(categories[at]) if at in categories else c.numbers() for at, c in enumerate(columns)]
    rows = np.empty((len(values[0]), len(values)))
    for part in blocks(len(rows), 64 * min(len(values), 64)):  # small enough to transpose in the cache
        np.stack([column[part] for column in values], axis=1, out=rows[part])
    return rows


def _joined(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _names(parts: list[Column]) -> tuple[str, ...]:
    names: tuple[str, ...] = ()
    for column in parts:
        names = column.names(names)
    return names


def _labelled(label: Column, options: TableOptions) -> Array:
    absent = label.absent()
    if absent.any() and options.unlabelled == "error":
        raise InputError(
            f"{label.where(absent)} has no label. Fill it in, or set dataset.unlabelled=drop. "
            "If a class is called NA or the like, set dataset.missing=[]."
        )
    if absent.any():
        label.sheet.notes.append(
            f"Left out {absent.sum():,} rows of {label.sheet.source} that have no label."
        )
    return ~absent


def _labels(parts: list[Column], kept: Array | slice) -> Array:
    # Classes such as 1, 2 and "3+" are names, but a word in one row in a hundred is a slip.
    if (
        parts[0].is_numeric
        and not parts[0].declared
        and parts[0].strays().sum() <= max(1, len(parts[0].cells) / 100)
    ):
        values = _joined([column.numbers() for column in parts])[kept]
        if (values == np.round(values)).all():
            return values.astype(np.int64)
        if 2 * len(pd.unique(values)) > len(values):
            raise InputError(
                f"{parts[0].sheet.source}: {parts[0].title} holds measurements, not classes. "
                "Choose another with dataset.label."
            )
        return values
    names = _names(parts)
    return np.asarray(np.array(names)[_joined([column.codes(names) for column in parts])[kept].astype(int)])


def _groups(parts: list[Column]) -> Array:
    for column in parts:
        if (absent := column.absent()).any():
            raise InputError(f"{column.where(absent)} has no group. Fill it in, or remove the row.")
    names = _names(parts)
    return np.asarray(np.array(names)[_joined([column.codes(names) for column in parts]).astype(int)])
