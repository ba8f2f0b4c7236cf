"""Empties the outbox from a second process, so that the work never waits for MLflow.

The process reads the settings as a line of JSON. It ends once its input has and the outbox is empty, so even
a killed command's runs are logged. A further line asks it to hurry. Its output says what went wrong.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict
from math import inf
from pathlib import Path
from threading import Event, Thread
from typing import Self

from dimlab.errors import DimlabError, InputError
from dimlab.tracking.location import locate
from dimlab.tracking.outbox import Outbox
from dimlab.tracking.settings import Tracking

_AT_ONCE = 32  # runs logged under one hold of the lock
_POLL_SECONDS, _HURRY_SECONDS, _RETRY_SECONDS = 0.2, 2, 60
_UNOPENED = 3  # an exit status


class Courier:
    """Leaving the `with` block waits until all is logged. Then `error` says what went wrong, if anything."""

    def __init__(self, tracking: Tracking) -> None:
        self._tracking = tracking
        self.error = ""
        self._start()

    def check(self) -> None:
        """Raise `InputError` if by now the store has failed to open."""
        if self._process.poll() == _UNOPENED and locate(self._tracking).database:
            raise InputError(self._finish())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        if self._process.stdout and self._process.stdout.closed:
            return
        if kind:
            self._send("hurry")
        self.error = self._finish()
        if self._process.returncode < 0 and not kind:  # it was killed, and another can take over
            self._start()
            self.error = self._finish()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # MLflow's own logs may quote the URI
            encoding="utf-8",
            start_new_session=True,  # Ctrl-C stops the work, not the logging of what is done
        )
        self._send(json.dumps(asdict(self._tracking)))

    def _send(self, line: str) -> None:
        with suppress(OSError):  # the process has ended, and `_finish` will tell why
            print(line, file=self._process.stdin, flush=True)

    def _finish(self) -> str:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            self._process.stdin.close()
        with self._process.stdout as output:
            answer = output.read()
        status = self._process.wait()
        return (answer.strip() or f"The logging process ended with status {status}.") if status else ""


class _Rounds:
    """The second process's side."""

    def __init__(self, tracking: Tracking) -> None:
        from dimlab.tracking.store import Store

        self._outbox, self._store = Outbox(locate(tracking)), Store(tracking)
        self._ended, self._deadline = Event(), inf
        self._refused: dict[str, tuple[float, str]] = {}  # when and why, so one experiment holds up no other

    def serve(self) -> str:
        """The last error, if some result is left."""
        Thread(target=self._listen, daemon=True).start()
        while not self._ended.wait(_POLL_SECONDS):
            self._deliver()
        self._deliver()
        return max(self._refused.values(), default=(0, ""))[1]

    def _listen(self) -> None:
        for _ in sys.stdin:
            self._deadline = time.monotonic() + _HURRY_SECONDS
        self._ended.set()

    def _deliver(self) -> None:
        by_experiment: dict[str, list[Path]] = defaultdict(list)
        for file in self._outbox.waiting():
            by_experiment[self._outbox.experiment_key(file)].append(file)
        self._refused = {key: why for key, why in self._refused.items() if key in by_experiment}
        for key, files in by_experiment.items():
            if key not in self._refused or time.monotonic() > self._refused[key][0] + _RETRY_SECONDS:
                try:
                    for at in range(0, len(files), _AT_ONCE):
                        if time.monotonic() < self._deadline:
                            self._deliver_some(files[at : at + _AT_ONCE])
                    self._refused.pop(key, None)
                except DimlabError as error:
                    self._refused[key] = time.monotonic(), str(error)

    def _deliver_some(self, files: list[Path]) -> None:
        with self._outbox.lock():
            if parcels := [parcel for file in files if (parcel := self._outbox.read(file))]:
                self._store.receive(parcels, self._outbox.sender)
            for file in files:
                file.unlink(missing_ok=True)


def _serve() -> int:
    tracking, status = Tracking(**json.loads(sys.stdin.readline())), _UNOPENED
    try:
        rounds, status = _Rounds(tracking), 1
        problem = rounds.serve()
    except Exception as error:
        problem = str(error if isinstance(error, DimlabError) else locate(tracking).unusable(error))
    with suppress(OSError):  # the command is gone
        os.write(sys.stdout.fileno(), problem.encode(errors="replace"))
    return status if problem else 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions
    gc.set_threshold(50_000)  # scanning MLflow's many objects would be a good part of the work
    os._exit(_serve())  # all is committed, and unloading MLflow would keep the command waiting
