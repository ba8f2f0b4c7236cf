"""Each format's file as sheets."""

import csv
import re
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from scipy import sparse

from dimlab.errors import InputError
from dimlab.numerics.memory import require_readable
from dimlab.reading.tables.cells import decimal_mark, plain
from dimlab.reading.tables.layout import HEAD_ROWS, find_layout
from dimlab.reading.tables.options import TableOptions
from dimlab.reading.tables.sheet import Sheet, SparseSheet
from dimlab.reading.tables.text import open_bytes, open_text, read_delimited, survey

_EXCEL, _PARQUET = (".xlsx", ".xlsm", ".xls"), (".parquet", ".pq")
_LIBSVM_ROW = re.compile(r"[+-]?[\d.]+(\s+qid:\d+)?(\s+\d+:[-+\d.eE]+)+\s*(#.*)?")
_APPLY = {
    "delimited text": ("header", "skip_rows", "delimiter", "encoding"),
    "a workbook": ("header", "skip_rows", "sheet"),
    "ARFF": ("encoding",),
}


def read_sheets(
    path: Path, options: TableOptions, expected: Collection[str] = (), *, whole: bool = True
) -> Iterator[Sheet]:
    """The table as one sheet, or in chunks where the format allows, without its blank rows."""
    try:
        for sheet in _read(path, options, expected, whole):
            sheet.cells = _without_blank_rows(sheet.cells)
            if len(sheet.cells):
                yield sheet
            elif whole:
                raise InputError(f"{path.name} has no rows of data.")
    except InputError:
        raise
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        SyntaxError,
        BadZipFile,
        csv.Error,
        zlib.error,
    ) as error:
        raise InputError(f"{path.name} cannot be read as a table: {error}. Save it again.") from None


def _without_blank_rows(cells: pd.DataFrame) -> pd.DataFrame:
    blank = np.arange(len(cells))
    # Numeric columns first, as they are the quickest to rule rows out.
    for position in np.argsort([kind.kind == "O" for kind in cells.dtypes], kind="stable"):
        column = cells.iloc[blank, position] if len(blank) < len(cells) else cells.iloc[:, position]
        empty = column.isna()
        if column.dtype.kind == "O":
            empty |= column.isin([text for text in column.unique() if not str(text).strip()])
        if not len(blank := blank[empty.to_numpy()]):
            return cells
    return cells.drop(index=cells.index[blank])


def _read(path: Path, options: TableOptions, expected: Collection[str], whole: bool) -> Iterator[Sheet]:
    def require_options_of(kind: str) -> None:
        for key in sorted({key for keys in _APPLY.values() for key in keys} - {*_APPLY.get(kind, ())}):
            if getattr(options, key) is not None and not expected:
                raise InputError(f"dataset.{key} does not apply to {path.name}, which is {kind}.")

    if path.suffix.lower() in _EXCEL:
        require_options_of("a workbook")
        return iter([_read_workbook(path, options, expected)])
    if path.suffix.lower() in _PARQUET:
        require_options_of("Parquet")
        return _read_parquet(path, options, whole)
    encoding, n_lines = survey(path, options, whole)
    with open_text(path, encoding) as file:
        lines = list(islice((line.strip() for line in file if line.strip()[:1] not in "%#"), 5))
    if lines and lines[0].lower().startswith("@relation"):
        require_options_of("ARFF")
        return iter([_read_arff(path, encoding)])
    if any(map(_LIBSVM_ROW.fullmatch, lines)):
        require_options_of("libsvm")
        return iter([_read_libsvm(path, expected)])
    require_options_of("delimited text")
    return read_delimited(path, encoding, n_lines, options, expected, whole)


def _read_workbook(path: Path, options: TableOptions, expected: Collection[str]) -> Sheet:
    if path.suffix.lower() == ".xls":
        raise InputError(f"{path.name} is in Excel's format from before 2007. Save it as .xlsx or CSV.")
    with ZipFile(path) as archive:
        require_readable(path.name, sum(member.file_size for member in archive.infolist()) / 8)
    with pd.ExcelFile(path, engine="openpyxl") as book:
        names, chosen = book.sheet_names, options.sheet
        if chosen is None:
            filled = [
                name for name in names if pd.read_excel(book, name, header=None, nrows=HEAD_ROWS).shape[1] > 1
            ]
            if len(filled) > 1:
                raise InputError(f"{path.name} has the sheets {filled}. Choose one with dataset.sheet.")
            chosen = (filled or names)[0]
        chosen = next((name for name in names if name.casefold() == str(chosen).casefold()), chosen)
        if chosen not in (*names, *range(len(names))):
            raise InputError(f"{path.name} has no sheet {chosen!r}. Its sheets are {names}.")
        cells = pd.read_excel(book, chosen, header=None, dtype=object, keep_default_na=False, na_values=[""])
    head = cells.iloc[: HEAD_ROWS + (options.skip_rows or 0)].to_numpy()
    rows = [["" if pd.isna(cell) else plain(cell) for cell in row] for row in head]
    layout = find_layout(path.name, rows, options, expected)
    cells.index += 1
    decimal = options.decimal or decimal_mark(cell for cell in head.flat if isinstance(cell, str))
    return Sheet(
        path.name, cells.iloc[layout.start :].infer_objects(), layout.header, decimal, notes=layout.notes
    )


def _read_parquet(path: Path, options: TableOptions, whole: bool) -> Iterator[Sheet]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        width, start = max(1, file.metadata.num_columns), 1
        require_readable(path.name, whole * file.metadata.num_rows * width)
        for part in [file.read()] if whole else file.iter_batches(max(1, 1_000_000 // width)):
            cells = part.to_pandas()
            cells = cells.reset_index() if any(cells.index.names) else cells
            cells.index = pd.RangeIndex(start, start := start + len(cells))
            yield Sheet(path.name, cells, [plain(name) for name in cells.columns], options.decimal)


def _read_arff(path: Path, encoding: str) -> Sheet:
    import arff

    with open_text(path, encoding) as file:
        text = file.read()
    declarations = re.findall(r"(?im)^\s*@attribute\s", text)
    require_readable(path.name, len(declarations) * (text.count("\n") - len(declarations)))
    # To Weka an integer is any number, where the library would cut off the fraction.
    text = re.sub(r"(?im)^(\s*@attribute\s.*\s)integer\s*$", r"\1numeric", text)
    try:
        content = arff.loads(re.sub(r"(?im)^\s*(@\w+)[ \t]+", r"\1 ", text))
    except arff.ArffException as error:
        raise InputError(f"{path.name} is not valid ARFF: {error}") from None
    cells = pd.DataFrame(content["data"], columns=range(len(content["attributes"])))
    nominal = {at: "category" for at, (_, kind) in enumerate(content["attributes"]) if isinstance(kind, list)}
    cells.index += 1
    return Sheet(path.name, cells.astype(nominal), [name for name, _ in content["attributes"]])


def _read_libsvm(path: Path, expected: Collection[str]) -> Sheet:
    from sklearn.datasets import load_svmlight_file

    with open_bytes(path) as file:
        rows, labels = load_svmlight_file(file, zero_based=True)
    # Columns are named by index, so that files agree whichever indices each happens to use.
    known = [int(name) for name in expected if name.isdecimal()]
    first = 0 if 0 in known or (rows.indices == 0).any() else 1
    end = max(rows.shape[1], max(known, default=0) + 1)
    require_readable(path.name, 32 * end)  # what the columns' names take
    rows.resize(len(labels), end)
    sheet = SparseSheet(
        path.name,
        pd.DataFrame(labels, pd.RangeIndex(1, len(labels) + 1)),
        ["label", *map(str, range(first, end))],
        label=0,
        matrix=sparse.hstack([sparse.csr_array(labels[:, None]), rows[:, first:]], format="csr"),
    )
    # Gaps are filled, and infinities refused, cell by cell.
    return sheet if np.isfinite(sheet.matrix.data).all() else sheet.filled()
