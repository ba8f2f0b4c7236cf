"""Results with known numbers, for the tests of what stores and shows them."""

from dataclasses import fields, is_dataclass

import numpy as np

from dimlab.scores.result import RunResult, SplitScore


def made_result(label="pca", curves=((0.5, 0.7, 0.9), (0.7, 0.9, 0.8)), chosen=4, names=(), **changes):
    """A curve per split, over the dimensions 2, 4, 6, ... With no curves, give a `status`."""
    splits = tuple(
        SplitScore(
            dims=2 * np.arange(1, len(curve) + 1),
            accuracy=np.array(curve),
            selected_dim=chosen,
            validation_accuracy=np.nan,
            n_train=12,
            test_rows=np.arange(split, split + 3 + split),
            truth=np.zeros(3 + split, dtype=np.int32),
            predicted=np.ones(3 + split, dtype=np.int32),
            seconds=0.25,
        )
        for split, curve in enumerate(curves)
    )
    naming = {"run": label, "dataset": "faces", "reducer": "pca", "kernel": "", "classifier": "knn"}
    content = {
        "names": naming | dict(names),
        "config": {"seed": 0, "classifier": {"n_neighbors": 1}},
        "data_digest": "ab" * 32,
        "classes": ["ann", "bo"],
        "status": "done",
        "dims": 2 * np.arange(1, max(map(len, curves), default=0) + 1),
        "splits": splits,
    }
    return RunResult(**content | changes)


def assert_same(actual, expected):
    """Equal in every field, arrays' types included."""
    if is_dataclass(expected):
        for field in fields(expected):
            assert_same(getattr(actual, field.name), getattr(expected, field.name))
    elif isinstance(expected, tuple):
        assert isinstance(actual, tuple)
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(actual, expected, strict=True)
    else:
        np.testing.assert_equal(actual, expected)
