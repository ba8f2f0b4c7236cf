"""Delimited text, plain or gzipped."""

import csv
import gzip
import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BufferedIOBase, BytesIO, StringIO, TextIOWrapper
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from dimlab.errors import InputError
from dimlab.numerics.memory import require_readable
from dimlab.numerics.rows import Array
from dimlab.reading.tables.cells import is_number
from dimlab.reading.tables.layout import HEAD_ROWS, Layout, find_layout, usual_width
from dimlab.reading.tables.options import TableOptions
from dimlab.reading.tables.sheet import Sheet

_BLOCK = 1 << 21
_THREADS = min(os.cpu_count() or 1, 4)
_LONGEST_LINE = 1 << 26


def open_bytes(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def survey(path: Path, options: TableOptions, whole: bool) -> tuple[str, int]:
    """The encoding and the number of lines, from one pass that also refuses a file too large to read."""
    from bs4.dammit import UnicodeDammit

    sample, size, n_lines = b" ", 0, 1
    with open_bytes(path) as file:
        while block := file.read(1 << 18) + file.readline(_LONGEST_LINE):
            if len(block) >= _LONGEST_LINE:
                raise InputError(f"{path.name} has a line past the limit of 64 MB. Is it a table?")
            size += len(block)
            n_lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            require_readable(path.name, whole * size / 24)  # the longest that a number is written
            if sample.isascii():
                sample = block
    sample += b" " * (len(sample) % 2)  # a line's end may split a UTF-16 unit
    encoding = options.encoding or UnicodeDammit(sample, user_encodings=["utf-8", "cp1252"]).original_encoding
    return str(encoding), n_lines


def open_text(path: Path, encoding: str) -> TextIOWrapper:
    file: TextIOWrapper = TextIOWrapper(open_bytes(path), encoding)  # type: ignore[arg-type]
    if file.read(1) != "\N{BYTE ORDER MARK}":
        file.seek(0)
    return file


def read_delimited(
    path: Path, encoding: str, n_lines: int, options: TableOptions, expected: Collection[str], whole: bool
) -> Iterator[Sheet]:
    with open_text(path, encoding) as file:
        lines = list(islice(file, HEAD_ROWS + (options.skip_rows or 0)))
    if any("\0" in line for line in lines):
        raise InputError(
            f"{path.name} is not text in a known encoding. Save it as UTF-8, or set dataset.encoding."
        )
    given = options.delimiter or _delimiter(lines[options.skip_rows :])
    delimiter = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}.get(given, given)
    if len(delimiter) != 1:
        raise InputError(f"dataset.delimiter must be one character, tab or space, not {given!r}.")
    head = list(_split(lines, delimiter))
    layout = find_layout(path.name, head, options, expected)
    _require_even(path, head[: HEAD_ROWS // 2], layout)
    require_readable(path.name, whole * n_lines * layout.width)
    chunks = _chunks(path, encoding, delimiter, layout, options)
    for cells in [_gather(chunks, n_lines)] if whole else chunks:
        yield Sheet(path.name, cells, layout.header, layout.decimal, notes=layout.notes)


def _gather(chunks: Iterable[pd.DataFrame], n_lines: int) -> pd.DataFrame:
    """The chunks as one frame. Numbers go straight to their place, as concatenating would hold them twice."""
    numbers: dict[int, Array] = {}
    others: dict[int, list[pd.Series]] = {}
    end = first = 0
    for chunk in chunks:
        first = first or chunk.index[0]
        start, end = end, end + len(chunk)
        for at, cells in chunk.items():
            if start == 0 and cells.dtype.kind in "if":
                numbers[at] = np.empty(n_lines, cells.dtype)
            if at in numbers and cells.dtype == numbers[at].dtype and end <= n_lines:
                numbers[at][start:end] = cells.to_numpy()
                continue
            if at in numbers:
                others[at] = [pd.Series(numbers.pop(at)[:start])]
            others.setdefault(at, []).append(cells.copy())
    columns = {at: values[:end] for at, values in numbers.items()}
    columns |= {at: pd.concat(parts, ignore_index=True) for at, parts in others.items()}
    cells = pd.DataFrame(dict(sorted(columns.items())), copy=False)
    cells.index += first
    return cells


def _chunks(
    path: Path, encoding: str, delimiter: str, layout: Layout, options: TableOptions
) -> Iterator[pd.DataFrame]:
    marks = [mark for mark in options.missing_marks() if not is_number(mark)]

    def parse(block: bytes) -> pd.DataFrame:
        # pandas would cut a first row that is too long, where it refuses any other.
        if len(next(_split(StringIO(block[: block.find(b"\n")].decode()), delimiter), [])) > layout.width:
            _require_even(path, _all_rows(path, encoding, delimiter), layout)
        return pd.read_csv(
            BytesIO(block),
            names=range(layout.width),
            index_col=False,
            sep=r"\s+" if delimiter == " " else delimiter,
            decimal="," if layout.decimal == "comma" and delimiter != "," else ".",
            skipinitialspace=f"{delimiter} ".encode() in block[:10_000],  # slow, and seldom needed
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[*marks, *map(str.upper, marks)],
            low_memory=False,
        )

    checked, start = False, layout.start + 1
    with open_text(path, encoding) as file, ThreadPoolExecutor(_THREADS) as pool:
        for _ in islice(_split(file, delimiter), layout.start):
            pass
        jobs = (pool.submit(parse, block) for block in _blocks(file))
        ahead = deque(islice(jobs, 2 * _THREADS))
        while ahead:
            try:
                cells = ahead.popleft().result()
            except pd.errors.ParserError:
                _require_even(path, _all_rows(path, encoding, delimiter), layout)
                raise
            ahead.extend(islice(jobs, 1))
            # The parser fills out a short row with missing values, which a second look must rule out.
            if not checked and cells.iloc[:, -1].isna().any():
                _require_even(path, _all_rows(path, encoding, delimiter), layout)
                checked = True
            cells.index, start = pd.RangeIndex(start, start + len(cells)), start + len(cells)
            yield cells


def _blocks(file: TextIOWrapper) -> Iterator[bytes]:
    """Whole rows, a few megabytes at a time. A line that ends inside quotes does not end a row."""
    while text := file.read(_BLOCK):
        parts = [(text + file.readline()).encode()]
        quotes = np.count_nonzero(np.frombuffer(parts[0], np.uint8) == ord('"'))
        while quotes % 2 and (line := file.readline()):
            parts.append(line.encode())
            quotes += line.count('"')
        yield b"".join(parts)


def _split(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
        yield [cell.strip() for cell in row]


def _all_rows(path: Path, encoding: str, delimiter: str) -> Iterator[list[str]]:
    with open_text(path, encoding) as file:
        yield from _split(file, delimiter)


def _delimiter(lines: list[str]) -> str:
    """The first delimiter that splits most rows evenly. Commas and spaces also occur inside cells."""
    lines = [line for line in lines if line.strip()][:50]
    for delimiter in "\t;|, ":
        rows = list(_split(lines, delimiter))
        width, count = usual_width(rows)
        if width > 1 and 2 * count >= sum(map(any, rows)):
            cells = [cell for row in rows[-3:] for cell in row]
            spaced = all(is_number(word) for cell in cells[1:-1] for word in cell.split())
            if delimiter == "," and spaced and width > 2 and all(" " in cell for cell in cells[1:-1][:1]):
                continue  # decimal commas between spaces
            return delimiter
    return max(",;\t ", key="".join(lines).count)


def _require_even(path: Path, rows: Iterable[list[str]], layout: Layout) -> None:
    for at, row in islice(enumerate(rows, 1), layout.start, None):
        needed = layout.width - (layout.header is not None and not layout.header[-1])
        if any(row) and not needed <= len(row) <= layout.width:
            raise InputError(
                f"{path.name}: row {at} has {len(row)} cells, but the table has {layout.width} columns. "
                "Correct or remove that row, or set dataset.delimiter or dataset.skip_rows."
            )
