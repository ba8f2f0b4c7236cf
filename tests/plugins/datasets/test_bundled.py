import numpy as np
import pytest
from sklearn import datasets

from dimlab import InputError, load_dataset


@pytest.mark.parametrize("name", ["wine", "iris", "breast_cancer"])
def test_tables_are_those_of_scikit_learn(name):
    data, expected = load_dataset(name), getattr(datasets, f"load_{name}")()
    np.testing.assert_array_equal(data.X, expected.data)
    np.testing.assert_array_equal(data.y, expected.target_names[expected.target])
    assert (data.name, data.kind, data.feature_names) == (name, "table", tuple(expected.feature_names))
    assert data.credit


def test_digits_are_images_in_the_unit_range():
    data, (X, y) = load_dataset("digits"), datasets.load_digits(return_X_y=True)
    np.testing.assert_array_equal(data.X, X / X.max())
    np.testing.assert_array_equal(data.y, y)
    assert (data.kind, data.image_shape) == ("images", (8, 8))


def test_the_crop_comes_before_the_shrinking():
    data = load_dataset("digits", crop=(6, 4), size=(3, 2))
    blocks = datasets.load_digits().images[:, 1:7, 2:6].reshape(-1, 3, 2, 2, 2)
    np.testing.assert_allclose(data.X, blocks.mean(axis=(2, 4)).reshape(-1, 6) / 16)
    assert data.image_shape == (3, 2)


@pytest.mark.parametrize("size", [4, (4,), (0, 4), (4.5, 4), "4x4", (9, 8)])
def test_a_wrong_size_is_refused(size):
    with pytest.raises(InputError, match="size"):
        load_dataset("digits", size=size)
