"""A model as an MLflow model. Saved ones name this module and `_load_pyfunc`, so neither may be renamed."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from dimlab.errors import InputError
from dimlab.models import Model, read_model
from dimlab.notes import note
from dimlab.numerics.rows import Array
from dimlab.registry.catalogue import sources_in
from dimlab.registry.plugin import Source
from dimlab.tracking.client import PRIVATE, explained
from dimlab.tracking.store import Store


@dataclass(frozen=True)
class _Served:
    model: Model

    def predict(self, model_input: Any, params: Mapping[str, Any] | None = None) -> Array:
        # Text is never taken for a path here, or a served model would read its server's files on request.
        if isinstance(model_input, dict):
            model_input = pd.DataFrame(model_input)
        is_frame = isinstance(model_input, pd.DataFrame)
        return self.model.predict(model_input if is_frame else np.asarray(model_input))

    def get_raw_model(self) -> Model:
        return self.model


def _load_pyfunc(path: str) -> _Served:
    return _Served(read_model(path))


def save_pyfunc(model: Model, folder: str | PathLike[str], saved: Path | None = None) -> None:
    """`saved` is the model's file, if that is already written."""
    if os.path.exists(folder) and not (os.path.isdir(folder) and not os.listdir(folder)):
        raise InputError(f"{folder} exists. Name a new folder for the MLflow model.")
    # MLflow would otherwise copy the project files of the working folder into the model.
    os.environ.update(PRIVATE, MLFLOW_UV_AUTO_DETECT="false")
    from mlflow import pyfunc

    with TemporaryDirectory() as scratch:
        file = Path(scratch, "model.dimlab")
        if saved:
            copyfile(saved, file)
        else:
            model.save(file)
        pyfunc.save_model(
            os.fspath(folder),
            loader_module=__name__,
            data_path=str(file),
            pip_requirements=[f"dimlab>={version('dimlab')}", *_plugin_requirements(model)],
        )


def _sources(model: Model) -> dict[str, Source]:
    """Of the components that the model holds. It needs no data set."""
    about = model.about
    sources = sources_in(about.get("config", {}), {**about, "dataset": None}, about["chosen"])
    return {key: source for key, source in sources.items() if not key.startswith("dataset.")}


def _plugin_requirements(model: Model) -> list[str]:
    others = {source for source in _sources(model).values() if not source.built_in}
    for source in others:
        if not source.installed:
            note(
                f"The MLflow model does not hold the code of {source.package}. To serve it where that is "
                "not loaded, make the plugin a package (`dimlab new-plugin`) and fit again."
            )
    return sorted(f"{source.package}=={source.version}" for source in others if source.installed)


class ModelStore(Store):
    def log_model(self, model: Model, file: Path) -> str:
        """Add a run that holds the saved model, and return the model's URI."""
        about, client = model.about, self._client
        settings = {key: about[key] for key in ("dataset", "reducer", "classifier")} | about["chosen"]
        with explained(self._location), TemporaryDirectory() as folder:
            save_pyfunc(model, folder, file)
            # Apart from the scored runs, since a model has no test score to compare.
            experiment = self._experiment_id(self._tracking.experiment_for(f"{about['dataset']} models"))
            run, status = client.create_run(experiment, run_name=file.name).info.run_id, "FAILED"
            try:
                for key, value in (settings | {"dim": model.dim}).items():
                    client.log_param(run, key, value)
                for key, source in _sources(model).items():
                    client.set_tag(run, f"source.{key}", str(source))
                if about["validation_accuracy"] is not None:
                    client.log_metric(run, "validation_accuracy", about["validation_accuracy"])
                logged = client.create_logged_model(experiment, "model", source_run_id=run)
                client.log_model_artifacts(logged.model_id, folder)
                client.finalize_logged_model(logged.model_id, "READY")
                status = "FINISHED"
            finally:
                client.set_terminated(run, status)
        return str(logged.model_uri)
