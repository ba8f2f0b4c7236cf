"""The contract of reducers. A reducer names in `exempt` the checks that its definition rules out."""

import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

from dimlab.components.reducer import Reducer
from dimlab.contract.checks import Check, estimator, require, require_same, sample
from dimlab.errors import InputError, NotApplicable
from dimlab.numerics.rows import Array, Rows, TrainingSet


def _copy(reducer: Reducer, n_components: int = 2) -> Any:
    return clone(reducer).set_params(n_components=n_components)


def _both(reducer: Reducer, X: Array, y: Array, new: Array) -> Array:
    """The coordinates of the training rows, above those of the new rows."""
    return np.vstack([reducer.fit_transform(X, y), reducer.transform(new)])


def _sample_for(reducer: Reducer) -> tuple[Array, Array, Array, Array]:
    """The sample; or for a method that needs more features than rows, the same with faint ones added."""
    X, y, new, new_y = sample()
    try:
        _copy(reducer).fit(X, y)
    except NotApplicable:
        faint = 1 + 0.05 * np.random.default_rng(0).normal(size=(2, len(X), 30 * len(X)))
        return np.hstack([X, faint[0]]), y, np.hstack([new, faint[1]]), new_y
    return X, y, new, new_y


def pipeline(reducer: Reducer) -> None:
    """It works in `Pipeline` and `GridSearchCV`, pickles, and gives data frames when asked."""
    X, y, new, _ = _sample_for(reducer)
    steps = Pipeline([("reducer", clone(reducer)), ("knn", KNeighborsClassifier(1))])
    search = GridSearchCV(steps, {"reducer__n_components": [1, 2]}, cv=2, error_score="raise").fit(X, y)
    fitted = search.best_estimator_["reducer"]
    expected, reloaded = fitted.transform(new), pickle.loads(pickle.dumps(fitted))
    frame = reloaded.set_output(transform="pandas").transform(new)
    require_same(frame.to_numpy(), expected, "It maps rows differently after pickling.", 1e-12)


def training_rows(reducer: Reducer) -> None:
    """`transform` of the training rows equals `fit_transform`, and with a little noise they land close by."""
    X, y, _, _ = _sample_for(reducer)
    fitted = _copy(reducer)
    coordinates = fitted.fit_transform(X, y)
    require_same(
        fitted.transform(X),
        coordinates,
        "Its map does not take the training rows to their fitted coordinates. `anchored` makes a map do so.",
        1e-8,
    )
    noisy = X + 1e-3 * X.std(axis=0) * np.random.default_rng(0).normal(size=X.shape)
    require_same(fitted.transform(noisy), coordinates, "A little noise moves a training row far away.", 0.03)


def new_rows(reducer: Reducer) -> None:
    """Where it separates the training rows' classes, new rows land among their own."""
    X, y, new, new_y = _sample_for(reducer)
    both = _both(_copy(reducer), X, y, new)
    distances = cdist(both, both[: len(X)])
    np.fill_diagonal(distances, np.inf)
    right = y[distances.argmin(axis=1)] == np.concatenate([y, new_y])
    known, unseen = right[: len(X)].mean(), right[len(X) :].mean()
    require(
        unseen > min(known - 0.2, 0.6),
        f"The nearest neighbour is right for {known:.0%} of the training rows but {unseen:.0%} of new ones. "
        "The fit is too tight, or the map for new rows is wrong.",
    )


def rows_alone(reducer: Reducer) -> None:
    """A new row's output does not depend on the other new rows."""
    X, y, new, _ = _sample_for(reducer)
    fitted = _copy(reducer).fit(X, y)
    require_same(
        np.vstack([fitted.transform(row[None]) for row in new[:5]]),
        fitted.transform(new)[:5],
        "A new row's coordinates depend on the other new rows. Take means and scales from the training rows.",
    )


def input_unchanged(reducer: Reducer) -> None:
    """It leaves the caller's arrays alone, and does not depend on them after the fit."""
    X, y, new, _ = _sample_for(reducer)
    given = X.copy(), y.copy(), new.copy()
    fitted = _copy(reducer).fit(*given[:2])
    before = fitted.transform(given[2]).copy()
    require(all(map(np.array_equal, given, (X, y, new))), "It changes its input. Work on a copy.")
    given[0][:] = 0
    require_same(fitted.transform(new), before, "Its map changes with the array that it was fitted on.")


def repeatable(reducer: Reducer) -> None:
    """The same input gives the same output."""
    X, y, new, _ = _sample_for(reducer)
    require_same(
        _both(_copy(reducer), X, y, new),
        _both(_copy(reducer), X, y, new),
        "Two fits on the same rows differ. Draw random numbers from a `random_state` parameter.",
        1e-10,
    )


def row_order(reducer: Reducer) -> None:
    """The order of the training rows changes nothing, not even a sign."""
    X, y, new, _ = _sample_for(reducer)
    order = np.random.default_rng(0).permutation(len(X))
    require_same(
        _copy(reducer).fit(X[order], y[order]).transform(new),
        _copy(reducer).fit(X, y).transform(new),
        "The result depends on the order of the training rows. Give the embedding its `values`, so that "
        "signs are settled, or build on `DirectEmbedding`.",
    )


def _same_geometry(reducer: Reducer, factor: float, shift: float, otherwise: str) -> None:
    X, y, new, _ = _sample_for(reducer)
    plain = pdist(_both(_copy(reducer), X, y, new))
    moved = pdist(_both(_copy(reducer), X * factor + shift, y, new * factor + shift))
    require_same(moved / moved.mean(), plain / plain.mean(), otherwise, 1e-4)


def units(reducer: Reducer) -> None:
    """A change of units leaves the geometry unchanged, up to scale."""
    for factor in (1e-5, 3e4):
        _same_geometry(
            reducer,
            factor,
            0,
            f"Rows times {factor:g} give another shape. Take default scales from the data.",
        )


def origin(reducer: Reducer) -> None:
    """A change of origin leaves the geometry unchanged."""
    _same_geometry(reducer, 1, 1e5, "Rows plus 100,000 give another shape. Centre them first.")


def shared_work(reducer: Reducer) -> None:
    """Work that earlier fits left behind gives the same result as a fresh fit."""
    X, y, new, _ = _sample_for(reducer)
    train = TrainingSet(X, y)
    rows = Rows(new, train.workspace)
    with train.workspace:
        for count in (3, 1, 2):
            embedding = _copy(reducer, count).reduce(train, count)
            shared = np.vstack([embedding.finish(embedding.coordinates), embedding.transform(rows)])
    require_same(
        shared,
        _both(_copy(reducer), X, y, new),
        "A fit in a sweep differs from one on its own. A `@shared` function must take all that it depends "
        "on as arguments, and a method that reads labels must say `supervised = True`.",
    )


def slicing(reducer: Reducer) -> None:
    """If it is `sliceable`, its leading columns do not depend on how many are asked for."""
    if not (reducer.sliceable and reducer.resizable):
        return
    X, y, new, _ = _sample_for(reducer)
    wide = _copy(reducer, 5).reduce(TrainingSet(X, y), 5)
    for count in (1, 2):
        require_same(
            wide.finish(np.vstack([wide.coordinates, wide.map(Rows(new))])[:, :count]),
            _both(_copy(reducer, count), X, y, new),
            f"The first {count} of 5 columns differ from a fit of {count}. Say `sliceable = False`.",
        )


def awkward_data(reducer: Reducer) -> None:
    """Its output is finite, or there is a clear error."""
    for kind, X, y in _awkward():
        try:
            _both(_copy(reducer), X, y, np.vstack([X + 0.1, 1e3 * X[:1] + 1e3]))
        except (InputError, NotApplicable):
            continue
        except Exception as error:
            require(False, f"On {kind} it fails with {error!r}. Mend that, or raise `NotApplicable`.")


def _awkward() -> Iterator[tuple[str, Array, Array]]:
    X, y = sample().X[:30], np.arange(30) % 3
    yield "two rows", X[:2], y[:2]
    yield "one row a class", X[:3], y[:3]
    yield "a class of one row", X, np.append(y[:-1], 3)
    yield "one feature", X[:, :1], y
    yield "more features than rows", X.T, y[:6]
    yield "a constant column", np.column_stack([X, np.ones(30)]), y
    yield "rows on a line", X[:, :1] * [1, 2, 3], y
    yield "identical rows", np.ones((30, 4)), y
    yield "classes that are single points", X[y], y
    yield "copies in different classes", np.repeat(X[:10], 3, axis=0), y
    yield "a row of zeros", np.vstack([X[1:], 0 * X[0]]), y
    yield "a far outlier", np.vstack([X[1:], 1e6 * X[0]]), y
    yield "classes far apart", X + 1e3 * y[:, None], y
    yield "rows at equal distances", np.eye(30), y


CHECKS: dict[str, Check] = {
    check.__name__: check
    for check in (
        estimator,
        pipeline,
        training_rows,
        new_rows,
        rows_alone,
        input_unchanged,
        repeatable,
        row_order,
        units,
        origin,
        shared_work,
        slicing,
        awkward_data,
    )
}
