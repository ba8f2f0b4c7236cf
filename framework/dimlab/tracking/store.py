"""Logs runs to MLflow."""

import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from dimlab.scores.result import RunResult
from dimlab.tracking import entries
from dimlab.tracking.client import connect, explained
from dimlab.tracking.location import locate
from dimlab.tracking.reports import FINGERPRINT, fingerprint
from dimlab.tracking.settings import Tracking
from dimlab.tracking.view import EXPERIMENT_TAGS, run_colours


class Store:
    """An open store, created if need be. Any trouble with it is an `InputError`."""

    def __init__(self, tracking: Tracking) -> None:
        self._location = locate(tracking)
        self._location.check_writable()
        self._client = connect(self._location)
        self._experiment = tracking.experiment
        self._experiment_ids: dict[str, str] = {}
        self._colours = run_colours()

    def log(self, result: RunResult) -> str:
        """Add a flat run, and return its MLflow id."""
        with explained(self._location):
            experiment = self._experiment_id(self._experiment or str(result.names["dataset"]))
            run_id: str = self._client.create_run(experiment, run_name=result.label[:250]).info.run_id
            try:
                self._fill(run_id, result)
            except BaseException:
                with suppress(Exception):  # the first error is the one to show
                    self._client.set_terminated(run_id, "KILLED")
                raise
            self._client.set_terminated(run_id, "FAILED" if result.status == "failed" else "FINISHED")
        return run_id

    def _fill(self, run_id: str, result: RunResult) -> None:
        from mlflow.entities import Metric, Param, RunTag

        now = int(time.time() * 1000)
        tags = entries.tags(result) | {
            FINGERPRINT: fingerprint(result),
            "mlflow.runColor": next(self._colours),
        }
        self._client.log_batch(
            run_id,
            metrics=[Metric(name, value, now, step) for name, value, step in entries.metrics(result)],
            params=[Param(*entry) for entry in entries.parameters(result).items()],
            tags=[RunTag(*entry) for entry in tags.items()],
            synchronous=True,
        )
        with TemporaryDirectory() as folder:
            for name, content in entries.artifacts(result).items():
                Path(folder, name).write_bytes(content)
            self._client.log_artifacts(run_id, folder)

    def _experiment_id(self, name: str) -> str:
        if name not in self._experiment_ids:
            # A deleted experiment keeps its name, and restoring it would bring its runs back.
            candidates = (name if n == 1 else f"{name} ({n})" for n in count(1))
            with self._location.lock():
                self._experiment_ids[name] = next(filter(None, map(self._unless_deleted, candidates)))
        return self._experiment_ids[name]

    def _unless_deleted(self, name: str) -> str | None:
        """The id of this experiment, which is created if there is none."""
        from mlflow.exceptions import MlflowException

        if experiment := self._client.get_experiment_by_name(name):
            return str(experiment.experiment_id) if experiment.lifecycle_stage == "active" else None
        database = self._location.database
        artifacts = database.with_name(f"{database.name}-artifacts").as_uri() if database else None
        try:
            return self._client.create_experiment(name, artifacts, EXPERIMENT_TAGS)
        except MlflowException:
            if self._client.get_experiment_by_name(name):  # another command got there first
                return self._unless_deleted(name)
            raise
