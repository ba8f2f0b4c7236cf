"""Loading a table of 1,000,000 rows, against the bare `pandas.read_csv`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from dimlab.reading.tables import TableOptions, read_table
from measure import Report, run_command, timed_in_turn

ROWS, FEATURES = 1_000_000, 20
IMPORTS = "import sys, pathlib, pandas; from dimlab.reading.tables import TableOptions, read_table"


def write_table(path: Path) -> None:
    random = np.random.default_rng(0)
    columns = {f"x{at}": random.normal(size=ROWS).round(5) for at in range(FEATURES)}
    csv.write_csv(pa.table(columns | {"species": random.choice(["ash", "elm", "oak"], ROWS)}), path)


def main() -> int:
    report = Report("pandas")
    with tempfile.TemporaryDirectory() as name:
        path = Path(name, "table.csv")
        write_table(path)
        size = read_table(path, TableOptions()).X.nbytes
        ours, peer = timed_in_turn(lambda: read_table(path, TableOptions()), lambda: pd.read_csv(path))
        report.speedup("Load 1,000,000 rows", ours, peer, at_least=1 / 1.5)
        idle, our_peak, peer_peak = (
            run_command([sys.executable, "-c", f"{IMPORTS}; {call}", path], path.parent).peak_bytes
            for call in (
                "",
                "read_table(pathlib.Path(sys.argv[1]), TableOptions())",
                "pandas.read_csv(sys.argv[1])",
            )
        )
        report.memory("Peak memory beyond the imports", our_peak - idle, peer_peak - idle, under=3 * size)
    return not report.met


if __name__ == "__main__":
    sys.exit(main())
