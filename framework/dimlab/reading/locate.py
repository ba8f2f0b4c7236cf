"""Where the files of named data sets are."""

import os
from pathlib import Path

from dimlab.errors import InputError


def locate(file: str, *, source: str) -> Path:
    """The path of `file` in the folder DIMLAB_DATA. `source` says where a user can get it."""
    folder = os.environ.get("DIMLAB_DATA")
    if not folder:
        raise InputError(
            f"This data set needs the file {file}, and DIMLAB_DATA is not set. Get it from {source}, "
            f"save it as FOLDER/{file}, and set the environment variable DIMLAB_DATA to FOLDER."
        )
    path = Path(folder).expanduser().absolute() / file
    if not path.is_file():
        raise InputError(
            f"There is no file {path}. Get it from {source} and save it there, "
            f"or set DIMLAB_DATA to the folder that holds {file}."
        )
    return path
