"""Logs records from a second process, so that the work never waits for MLflow's import or its database.

The process reads lines of JSON: the settings, then each record's path. It answers with an empty line once
the store is open, or with an error. It ends when its input does, so even a killed command's runs are logged.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from dimlab.errors import DimlabError, InputError
from dimlab.tracking.location import locate
from dimlab.tracking.settings import Tracking


class Courier:
    """Leaving the `with` block waits until all is logged. Then `error` says what went wrong, if anything."""

    def __init__(self, tracking: Tracking) -> None:
        self.location = locate(tracking)
        self.location.check_writable()
        self.error = ""
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # MLflow's own logs may quote the URI
            encoding="utf-8",
            start_new_session=True,  # Ctrl-C stops the work, not the logging of what is done
        )
        self._opened = False
        self._send(asdict(tracking))
        if not self.location.database:  # only MLflow can tell whether a server is usable
            self._await_store()

    def log(self, record: Path) -> None:
        self.check()
        self._send(str(record.resolve()))

    def check(self) -> None:
        """Raise `InputError` if by now the store has failed to open."""
        if not self._opened and self._process.poll() is not None:
            self._await_store()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._process.stdout and not self._process.stdout.closed:
            self.error = self._finish()

    def _send(self, message: Any) -> None:
        with suppress(OSError):  # the process has ended, and `_finish` will tell why
            print(json.dumps(message), file=self._process.stdin, flush=True)

    def _await_store(self) -> None:
        assert self._process.stdout
        if (answer := self._process.stdout.readline()) != "\n":
            raise InputError(self._finish(answer))
        self._opened = True

    def _finish(self, answer: str = "") -> str:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.close()
        with self._process.stdout as rest:
            answer += rest.read()
        status = self._process.wait()
        return (answer.strip() or f"The logging process ended with status {status}.") if status else ""


def _serve() -> int:
    from dimlab.scores.record import from_record
    from dimlab.tracking.store import Store

    def answer(text: str) -> None:
        with suppress(OSError):  # the command is gone
            os.write(sys.stdout.fileno(), f"{text}\n".encode(errors="replace"))

    messages = map(json.loads, sys.stdin)
    tracking = Tracking(**next(messages))
    try:
        store = Store(tracking)
        answer("")
        for path in messages:
            store.log(from_record(Path(path).read_bytes(), path))
    except Exception as error:
        answer(str(error if isinstance(error, DimlabError) else locate(tracking).unusable(error)))
        return 1
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions
    os._exit(_serve())  # all is committed, and unloading MLflow would keep the command waiting
