"""Tables: delimited text, Excel, Parquet, ARFF and libsvm."""

from dimlab.reading.tables.formats import is_table
from dimlab.reading.tables.options import TableOptions
from dimlab.reading.tables.rows import frame_rows, new_rows, read_table

__all__ = ["TableOptions", "frame_rows", "is_table", "new_rows", "read_table"]
