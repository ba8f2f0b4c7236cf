import numpy as np
import pytest

import dimlab
from dimlab.components.dataset import Data
from dimlab.splits.inner import inner_splits
from dimlab.splits.split import Split


def labelled(*sizes):
    y = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    return Data(np.arange(len(y), dtype=float)[:, None], y)


def draw(data, name, seed=0, **settings):
    return dimlab.make_protocol(name, **settings).splits(data, np.random.default_rng(seed))


def test_folds_test_each_row_once_and_keep_the_class_shares():
    data = labelled(50, 23, 7)
    splits = draw(data, "auto")
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(80))
    counts = np.array([np.bincount(data.y[split.test]) for split in splits])
    assert counts.shape == (5, 3)
    assert np.ptp(counts, axis=0).max() <= 1


@pytest.mark.parametrize(("train", "counts"), [(3, [3, 3, 3]), (0.1, [5, 2, 1]), (0.99, [49, 22, 3])])
def test_per_class_takes_a_count_or_a_share_of_each_class(train, counts):
    data = labelled(50, 23, 4)
    splits = draw(data, "per_class", train=train, repeats=4)
    assert len({tuple(split.train) for split in splits}) == 4
    for split in splits:
        assert np.bincount(data.y[split.train]).tolist() == counts
        assert sorted([*split.train, *split.test]) == list(range(77))


def test_unshuffled_takes_each_classes_first_rows_once():
    data = labelled(6, 6)
    (split,) = draw(data, "per_class", train=2, shuffle=False)
    assert sorted(split.train) == sorted([*np.flatnonzero(data.y == 0)[:2], *np.flatnonzero(data.y == 1)[:2]])


def test_holdout_follows_the_seed():
    data = labelled(40, 20)
    first, again, other = (draw(data, "holdout", seed)[0].test for seed in (0, 0, 1))
    assert np.bincount(data.y[first]).tolist() == [10, 5]
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_class_that_is_too_small_is_named():
    with pytest.raises(dimlab.InputError, match=r"class 1 .* 4 rows"):
        draw(labelled(9, 4), "per_class", train=5)


def test_inner_splits_stay_within_the_training_rows_and_keep_lone_rows_for_training():
    data = labelled(20, 20, 1)
    lone = np.flatnonzero(data.y == 2)[0]
    train = np.union1d(np.arange(0, 41, 2), [lone])
    splits = inner_splits(data, Split(train, np.setdiff1d(np.arange(41), train)), np.random.default_rng(0))
    assert len(splits) == 5
    for split in splits:
        assert sorted([*split.train, *split.test]) == train.tolist()
        assert lone in split.train
