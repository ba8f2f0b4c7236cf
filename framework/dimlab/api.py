"""The Python interface. It runs on the same engine as the command."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import clone

from dimlab.components.adapters import EstimatorClassifier, EstimatorReducer
from dimlab.components.classifier import Classifier
from dimlab.components.component import Component
from dimlab.components.dataset import Data
from dimlab.components.kernel import Kernel
from dimlab.components.parameters import Parameter
from dimlab.components.reducer import Reducer
from dimlab.errors import InputError
from dimlab.fitting.execute import execute
from dimlab.models import Model, fit_run, read_model
from dimlab.numerics.rows import is_lazy
from dimlab.plan.batches import plan_runs
from dimlab.plan.resources import Resources
from dimlab.plan.run import Dims, Run, Tune, parse_dims, parse_search
from dimlab.reading.tables import frame_rows
from dimlab.registry.catalogue import make, name_of
from dimlab.registry.catalogue import register as register
from dimlab.scores.result import RunResult
from dimlab.scores.tables import Results
from dimlab.splits.protocols import CrossValidator, Protocol
from dimlab.tracking.settings import Tracking


def load_dataset(name: str, /, **settings: Any) -> Data:
    """A named data set, with rows `X` and labels `y`."""
    data: Data = make("dataset", name, **settings).load()
    return data


def make_reducer(name: str, /, **settings: Any) -> Reducer:
    """A reducer by name: a scikit-learn transformer."""
    reducer: Reducer = make("reducer", name, **settings)
    return reducer


def make_kernel(name: str, /, **settings: Any) -> Kernel:
    """A kernel by name, for a reducer's `kernel` parameter."""
    kernel: Kernel = make("kernel", name, **settings)
    return kernel


def make_classifier(name: str, /, **settings: Any) -> Classifier:
    """A classifier by name: a scikit-learn classifier."""
    classifier: Classifier = make("classifier", name, **settings)
    return classifier


def make_protocol(name: str, /, **settings: Any) -> Protocol:
    """One of the command's protocols by name, for `compare(cv=...)`."""
    protocol: Protocol = make("protocol", name, **settings)
    return protocol


def check(component: Any) -> None:
    """Raise an `AssertionError` that explains each way in which a component breaks the contract.

    component: a reducer, kernel, classifier or data set, its class or its name; or a scikit-learn estimator.
    """
    from dimlab.contract.verdicts import require_kept  # the estimator checks are slow to import

    __tracebackhide__ = True  # pytest then shows the explanation alone
    require_kept(component)


def compare(
    X: Data | ArrayLike,
    y: ArrayLike | None = None,
    reducers: Mapping[str, Any] | Iterable[Any] | str = "pca",
    *,
    classifier: Any = "dimlab.knn",
    dims: int | Iterable[int] | str = "auto",
    cv: Any = None,
    groups: ArrayLike | None = None,
    preprocess: Any = "auto",
    tune: Tune = "dims",
    search: Mapping[str, Any] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    cluster: str | None = None,
    tracking: Tracking | bool = False,
) -> Results:
    """Score each reducer before the classifier, at each dimension and on the same splits.

    X, y: rows and their labels, or the result of `load_dataset` alone.
    reducers: labels mapped to names or estimators, or a list of those.
    cv: as in scikit-learn (a number, a splitter, index pairs), or a protocol; by default `auto`.
    groups: each row's group, for a splitter that takes groups.
    search: under `tune="full"`, values to try for keys such as `"kernel.gamma"`.
    timeout: the seconds that a run may take over all its splits.
    memory: the budget, such as `"4GB"`.
    cluster: the address of a Dask scheduler, such as `"tcp://host:8786"`.
    tracking: true, or a `Tracking`, to log the runs to MLflow.
    """
    Parameter("n_jobs", int | None, None, "").check(n_jobs, "compare")
    resources = Resources(n_jobs, timeout, memory, cluster)
    data, protocol = _as_data(X, y), _as_protocol(cv, groups)
    runs = _runs(data, protocol, preprocess, reducers, classifier, dims, tune, search, seed)
    plan = plan_runs(runs)
    store = None
    if tracking:
        from dimlab.tracking.store import Store  # MLflow is slow to import

        store = Store(Tracking() if tracking is True else tracking)
    results = {}
    for position, result in execute(plan, resources=resources):
        results[position] = result
        if store is not None:
            store.log(result)
    return Results([results[position] for position in range(len(runs))])


def fit(
    X: Data | ArrayLike | PathLike[str],
    y: ArrayLike | None = None,
    reducer: Any = "dimlab.pca",
    *,
    classifier: Any = "dimlab.knn",
    dims: int | Iterable[int] | str = "auto",
    groups: ArrayLike | None = None,
    preprocess: Any = "auto",
    tune: Tune = "dims",
    search: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> Model:
    """Tune one pipeline and fit it, on all the rows or on the training side of a set's own split.

    X, y: rows and their labels; the result of `load_dataset` alone; or a path, and its label column if any.
    groups: each row's group, which tuning keeps together.
    """
    data = _as_data(X, y)
    if groups is not None:
        if np.shape(groups) != data.y.shape:
            raise InputError(f"groups has shape {np.shape(groups)}. Give one for each of {len(data.y)} rows.")
        data = replace(data, groups=np.asarray(groups))
    protocol = make("protocol", "auto")
    [run] = _runs(data, protocol, preprocess, [reducer], classifier, dims, tune, search, seed)
    return fit_run(run)


def load_model(path: str | PathLike[str]) -> Model:
    """The model that `dimlab fit` or `Model.save` wrote."""
    return read_model(path)


def _runs(
    data: Data,
    protocol: Protocol,
    preprocess: Any,
    reducers: Any,
    classifier: Any,
    dims: int | Iterable[int] | str,
    tune: Tune,
    search: Mapping[str, Any] | None,
    seed: int,
) -> list[Run]:
    common = {
        "protocol": protocol,
        "preprocess": _as_component("preprocess", preprocess),
        "classifier": _as_component("classifier", classifier),
        "dims": parse_dims(dims),
        "tune": tune,
        "seed": seed,
    }
    space, runs = parse_search(search or {}), []
    for label, reducer in _labelled(reducers).items():
        parts = {"reducer": _as_component("reducer", _sized(reducer, common["dims"])), **common}
        for kind in ("reducer", "classifier"):
            given = reducer if kind == "reducer" else classifier
            if not isinstance(given, Component) and "random_state" in parts[kind].settings():
                parts[kind].set_params(random_state=seed)
        config = {"dataset": {"name": data.name}} | {key: _plain(key, part) for key, part in parts.items()}
        config |= {"search": _plain("search", dict(space.values))} if space.values else {}
        runs.append(Run(label=label, data=data, config=config, search=space, **parts))
    return runs


def write_report(
    results: Results | Sequence[RunResult],
    output: str | Path,
    X: Data | ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    tracking: Tracking | bool = False,
) -> Path:
    """Write `report.html` in the folder `output`, as `dimlab report` does, and return its path.

    results: those of `compare`, or a list of the runs of several calls.
    X, y: what `compare` was given, for the pictures that need the rows.
    tracking: as given to `compare`, to attach the page to the runs that it logged.
    """
    from dimlab.report import build  # matplotlib is slow to import
    from dimlab.tracking.location import locate

    data = X if X is None or isinstance(X, Data) else _as_data(X, y)
    page = build.write_report(results, output, data=data)
    if tracking:
        store = locate(Tracking() if tracking is True else tracking)
        if not build.log_report(page, results.runs if isinstance(results, Results) else results, store):
            raise InputError(
                f"{page} is complete, but {store} lacks its runs. Give compare the same tracking."
            )
    return page


def _as_data(X: Any, y: Any) -> Data:
    if isinstance(X, Data):
        return X
    if isinstance(X, str | PathLike):
        return load_dataset("file", path=X, label=y)
    if y is None:
        raise InputError("These rows need the labels y.")
    labels = np.asarray(y)
    labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
    if pd.isna(labels).any():
        raise InputError(f"y has no label in row {np.argwhere(pd.isna(labels))[0, 0]}. Remove such rows.")
    labels = labels.astype(str) if labels.dtype == object else labels
    if isinstance(X, pd.DataFrame):
        rows, categories = frame_rows(X)
        return Data(
            rows, labels, kind="table", feature_names=tuple(map(str, X.columns)), categories=categories
        )
    try:
        rows = sparse.csr_array(X) if sparse.issparse(X) else X if is_lazy(X) else np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a data frame, or a matrix of numbers: {error}") from None
    columns = getattr(X, "columns", None)
    if columns is None:
        return Data(rows, labels)
    return Data(rows, labels, kind="table", feature_names=tuple(map(str, columns)))


def _as_protocol(cv: Any, groups: ArrayLike | None) -> Any:
    if groups is not None and not hasattr(cv, "split"):
        raise InputError("groups needs a splitter that keeps them apart, such as cv=GroupKFold(5).")
    if cv is None or isinstance(cv, str):
        return make("protocol", cv or "auto")
    return cv if isinstance(cv, Protocol) else CrossValidator(cv=cv, groups=groups)


def _sized(reducer: Any, dims: Dims) -> Any:
    """Given dimensions override even a rule such as PCA's share of the variance."""
    has_rule = isinstance(getattr(reducer, "n_components", None), float | str)
    return clone(reducer).set_params(n_components=dims[-1]) if has_rule and dims != "auto" else reducer


def _as_component(kind: str, given: Any) -> Any:
    if isinstance(given, str):
        return make(kind, given)
    if isinstance(given, Component):
        return given
    if kind == "reducer" and hasattr(given, "transform"):
        count = getattr(given, "n_components", None)
        return EstimatorReducer(estimator=given, n_components=count if isinstance(count, int) else None)
    if kind == "classifier" and hasattr(given, "predict"):
        return EstimatorClassifier(estimator=given)
    raise InputError(
        f"{given!r} cannot serve as the {kind}. Give a name, or an estimator that maps new rows."
    )


def _labelled(reducers: Any) -> dict[str, Any]:
    if isinstance(reducers, Mapping):
        return {str(label): reducer for label, reducer in reducers.items()}
    listed = [reducers] if isinstance(reducers, str) or hasattr(reducers, "fit") else reducers
    return {reducer if isinstance(reducer, str) else repr(reducer): reducer for reducer in listed}


def _plain(key: str, value: Any) -> Any:
    """A setting as the plain data that a run's config holds."""
    if isinstance(value, CrossValidator):
        return {
            "name": "cv",
            "cv": str(value.cv) if isinstance(value.cv, int) or hasattr(value.cv, "split") else "pairs",
        }
    if isinstance(value, Component):
        settings = {name: _plain(name, setting) for name, setting in value.settings().items()}
        return {"name": name_of(key, value), **settings}
    if isinstance(value, dict):
        return {str(name): _plain(key, item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(key, item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, str | int | float | None) else repr(value)
