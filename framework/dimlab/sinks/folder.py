"""The output folder: a record of each run, and the tables."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from dimlab.errors import InputError
from dimlab.files import explaining, replacing
from dimlab.scores.record import from_record, to_json, to_record
from dimlab.scores.result import RunResult
from dimlab.scores.tables import Results
from dimlab.sinks.text import cell

_RECORDS = "runs"
_INDEX = f"{_RECORDS}/index.json"  # the records behind the tables, in their order
_STORE = f"{_RECORDS}/store.txt"  # where they were logged; empty if nowhere
_MAP, _MAP_DIGEST = "map.png", f"{_RECORDS}/map.sha256"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def prepare(self, inner: str = _RECORDS) -> None:
        """Create the folder and one inside it, or raise `InputError` if it cannot be written."""
        with self._explained():
            for folder in (self.path, self.path / inner):
                folder.mkdir(parents=True, exist_ok=True)
                TemporaryFile(dir=folder).close()

    def write_record(self, result: RunResult, record: bytes | None = None) -> None:
        with self.writing(f"{_RECORDS}/{_record_name(result)}") as file:
            file.write(record or to_record(result))

    def write_tables(self, results: Results) -> None:
        tables = Results([_for_spreadsheets(run) for run in results.runs])
        with ExitStack() as drafts:  # all or none, so that a full disk leaves no mix of two studies
            file = drafts.enter_context(self.writing(_INDEX))
            file.write(to_json([_record_name(run) for run in results.runs], indent=0).encode())
            file.flush()
            for name in ("scores", "summary", "per_class", "splits"):
                file = drafts.enter_context(self.writing(f"{name}.csv"))
                getattr(tables, name).to_csv(file, index=False)
                file.flush()

    def read(self) -> Results:
        """The results of the last study that finished here."""
        try:
            paths = [self.path / _RECORDS / name for name in json.loads((self.path / _INDEX).read_bytes())]
            return Results([from_record(path.read_bytes(), str(path)) for path in paths])
        except (OSError, json.JSONDecodeError) as error:
            raise InputError(
                f"{self.path} holds no finished study ({error}). Name the output folder of `dimlab run`."
            ) from error

    def write_store(self, address: str) -> None:
        with self.writing(_STORE) as file:
            file.write(os.fsencode(address))

    def read_store(self) -> str:
        """The address of the study's MLflow store, less any credentials. Empty if tracking was off."""
        # Under another Hydra launcher, each job has logged from a folder of its own.
        notes = [*self.path.glob(_STORE)] or sorted(self.path.glob(f"*/{_STORE}"), key=os.path.getmtime)
        return os.fsdecode(notes[-1].read_bytes()) if notes else ""

    def write_map(self, image: bytes) -> None:
        with self.writing(_MAP) as file, self.writing(_MAP_DIGEST) as digest:
            file.write(image)
            digest.write(hashlib.sha256(image).hexdigest().encode())

    def remove_map(self) -> None:
        """Remove an earlier study's map. A picture that the user has put there or changed stays."""
        image, digest = self.path / _MAP, self.path / _MAP_DIGEST
        with suppress(OSError):  # most folders have none
            if digest.read_bytes() == hashlib.sha256(image.read_bytes()).hexdigest().encode():
                image.unlink()
            digest.unlink()

    @contextmanager
    def writing(self, name: str) -> Iterator[BinaryIO]:
        """A file that takes this name only once it is complete."""
        with self._explained(), replacing(self.path / name) as file:
            yield file

    def _explained(self) -> AbstractContextManager[None]:
        remedy = "Set output to a folder that you can write to and that has room."
        return explaining(f"Cannot write results in {self.path}", remedy)


def _record_name(result: RunResult) -> str:
    # Named by content, so that an interrupted study overwrites no other run of an earlier one.
    identity = to_json([result.names, result.config, result.data_digest, result.identity])
    return f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.zip"


def _for_spreadsheets(run: RunResult) -> RunResult:
    names = {cell(key): cell(value) for key, value in run.names.items()}
    classes = [cell(name) for name in run.classes]
    return replace(
        run, names=names, classes=classes, reason=cell(run.reason), notes=(cell(" ".join(run.notes)),)
    )
