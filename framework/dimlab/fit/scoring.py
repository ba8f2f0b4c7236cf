"""Runs on one split: choose on the training rows, then score on the test rows."""

import traceback
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dimlab.errors import DimlabError, NotApplicable
from dimlab.fit.curves import Fold, predict_curve, prepare, requested_dims
from dimlab.notes import collect_notes
from dimlab.numerics.memory import memory_budget
from dimlab.numerics.rows import Array
from dimlab.numerics.sharing import Workspace, measure
from dimlab.plan.run import Run
from dimlab.scores.result import SplitScore, Status
from dimlab.splits.inner import inner_splits
from dimlab.splits.split import Split


@dataclass(frozen=True)
class Outcome:
    """What became of one run on one split."""

    status: Status
    score: SplitScore | None = None
    reason: str = ""
    notes: tuple[str, ...] = ()
    traceback: str = ""


@dataclass(frozen=True)
class _Folds:
    outer: Fold
    seed: tuple[int, int]

    @cached_property
    def inner(self) -> list[Fold]:
        data, workspace = self.outer.data, self.outer.workspace
        splits = inner_splits(data, self.outer.split, np.random.default_rng(self.seed))
        return [Fold(data, split, workspace) for split in splits]


def score_split(runs: Sequence[Run], split: Split, index: int) -> Iterator[Outcome]:
    """The outcome of each run of a batch on its split number `index`."""
    data, n = runs[0].data, len(split.train)
    # Room for a few dozen matrices of this split's size: what is older than that is rarely used again.
    useful = 2**26 + 8 * 32 * n * (n + data.X.shape[1])
    with Workspace(min(useful, memory_budget() // 4)) as workspace:
        folds = _Folds(Fold(data, split, workspace), (runs[0].seed, index))
        for run in runs:
            yield _attempt(run, folds)


def _attempt(run: Run, folds: _Folds) -> Outcome:
    try:
        with collect_notes() as notes, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            score, reason = _score(run, folds)
    except NotApplicable as error:
        return Outcome("skipped", reason=str(error))
    except Exception as error:
        reason = str(error) if isinstance(error, DimlabError) else f"{type(error).__name__}: {error}"
        return Outcome("failed", reason=reason, traceback=traceback.format_exc())
    return Outcome("done", score, reason, (*notes, *(" ".join(str(w.message).split()) for w in caught)))


def _score(run: Run, folds: _Folds) -> tuple[SplitScore, str]:
    with measure() as cost:
        rows = prepare(folds.outer, run.preprocess)
        dims = requested_dims(run.dims, run.reducer, rows.train)
        curve = predict_curve(rows, run.reducer, run.classifier, dims)
        chosen, validation, reason = len(curve.dims) - 1, np.nan, ""
        if run.tune == "dims" and len(curve.dims) > 1:
            accuracy = _validate(run, folds.inner, curve.dims)
            if accuracy is None:
                reason = "No inner split is possible, so the largest dimension is used."
            else:
                chosen, validation = int(accuracy.argmax()), float(accuracy.max())
        extras = run.classifier.extra_scores(*curve.rows_at(chosen))
    test_rows = folds.outer.split.test
    truth = run.data.labels[test_rows]
    score = SplitScore(
        dims=curve.dims,
        accuracy=(curve.predictions == truth).mean(axis=1),
        selected_dim=int(curve.dims[chosen]),
        validation_accuracy=validation,
        test_rows=test_rows,
        truth=truth,
        predicted=curve.predictions[chosen].copy(),
        seconds=cost.seconds,
        extras={name: float(metric(truth, answers)) for name, (metric, answers) in extras.items()},
    )
    return score, reason


def _validate(run: Run, folds: Sequence[Fold], dims: Array) -> Array | None:
    """The accuracy at `dims` over the inner folds on which the method is defined."""
    correct, total = np.zeros(len(dims)), 0
    for fold in folds:
        try:
            with collect_notes():  # they would be about fits that the user never sees
                curve = predict_curve(
                    prepare(fold, run.preprocess), run.reducer, run.classifier, dims.tolist()
                )
        except NotApplicable:
            continue
        hits = (curve.predictions == run.data.labels[fold.split.test]).sum(axis=1)
        correct += hits[np.minimum(np.searchsorted(curve.dims, dims), len(hits) - 1)]
        total += len(fold.split.test)
    return correct / total if total else None
