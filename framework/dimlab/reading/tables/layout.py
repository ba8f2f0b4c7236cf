"""Where the table starts among the first rows of a text file or a worksheet, and whether it has a header."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from dimlab.errors import InputError
from dimlab.reading.tables.cells import decimal_mark, is_number, number
from dimlab.reading.tables.options import TableOptions
from dimlab.reading.tables.roles import LABEL_NAMES

HEAD_ROWS = 200
Grid = list[list[str]]


@dataclass(frozen=True)
class Layout:
    start: int  # the number of rows before the data
    width: int
    header: list[str] | None
    decimal: str | None
    notes: list[str]


def usual_width(rows: Grid) -> tuple[int, int]:
    """The commonest length of a filled row, and how many have it."""
    counts = Counter(len(row) for row in rows if any(row))
    return max(counts.items(), key=lambda item: item[::-1], default=(0, 0))


def find_layout(source: str, rows: Grid, options: TableOptions, expected: Collection[str]) -> Layout:
    """`expected` holds the names of the table that this one must match."""
    filled = [at for at, row in enumerate(rows) if any(row) and at >= (options.skip_rows or 0)]
    if not filled:
        raise InputError(f"{source} has no rows.")
    width = usual_width([rows[at] for at in filled])[0]
    used = sum(any(cells) for cells in zip(*(row for row in rows if len(row) == width), strict=True))
    first = filled[0]
    if options.skip_rows is None:
        first = next((at for at in filled if not _is_title(rows[at], width, used)), first)
    notes = [f"The text above row {first + 1} is taken as a title. dataset.skip_rows overrides that."]
    top, body = rows[first], [rows[at] for at in filled if at > first and len(rows[at]) == width]
    if len(top) == width - 1 and any(row[-1] for row in body):
        top = ["", *top]  # R writes no name above its row names
    top = (top + [""] * width)[: max(width, len(top) if any(top[width:]) else 0)]
    named = options.header
    if named is None:
        known = {name.casefold() for name in expected if name and not is_number(name)}
        named = any(cell.casefold() in known for cell in top) or _is_header(source, first, top, body, options)
    cells = [cell for row in (body if named else [top, *body]) for cell in row]
    header = [top[0].removeprefix("#").strip(), *top[1:]] if named else None
    decimal = options.decimal or decimal_mark(cells[:2000])
    return Layout(first + named, len(top), header, decimal, notes if first > filled[0] else [])


def _is_title(row: list[str], width: int, used: int) -> bool:
    cells = [cell for cell in row if cell]
    numbers = sum(map(is_number, cells))
    if len(row) not in (width, width - 1) and len(cells) != used:
        return 2 * numbers <= len(cells)
    return not numbers and used > 1 and 2 * len(cells) <= used


def _is_header(source: str, at: int, top: list[str], body: Grid, options: TableOptions) -> bool:
    marks = options.missing_marks()
    words, numbers, recurs = [], [], []
    for position, (cell, *below) in enumerate(zip(top, *body, strict=False)):
        below = [text for text in below if text.casefold() not in marks]
        if cell.casefold() in marks or not below:
            continue
        again = cell.casefold() in map(str.casefold, below)
        if cell.casefold() in LABEL_NAMES - {"y"} and not again:
            return True
        if is_number(cell):
            numbers.append(number(cell.replace(",", "."), "point"))
        elif 2 * sum(map(is_number, below[:20])) > len(below[:20]):
            words.append(position)
        else:
            recurs.append(again)
    if len(words) > len(numbers):
        return True
    steps = np.diff(numbers)
    if len(numbers) > 3 and numbers[0] == 0 and (steps == 1).all():
        return True  # as pandas numbers its columns
    ordered = len(numbers) > 7 and ((steps > 0).all() or (steps < 0).all())  # such as wavelengths
    if words or (ordered and recurs and not any(recurs)):
        what = f"{top[words[0]]!r} in column {words[0]}, above numbers" if words else "numbers in order"
        raise InputError(
            f"{source}: row {at + 1} has {what}, and could be a header or data. "
            "Correct it, or set dataset.header=true or false."
        )
    return not numbers and not any(recurs)
