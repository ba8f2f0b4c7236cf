import numpy as np
import pytest

from dimlab import InputError
from dimlab.reading.images import area_average, centre_crop, decode


@pytest.mark.parametrize("seed", range(20))
def test_area_averages_are_block_means_of_the_enlarged_image(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 14, 2)
    rows, columns = rng.integers(1, [height + 1, width + 1])
    channels = (3,) * (seed % 2)
    images = rng.integers(0, 256, (2, height, width, *channels), dtype=np.uint8)
    enlarged = images.repeat(rows, axis=1).repeat(columns, axis=2)
    expected = enlarged.reshape(2, rows, height, columns, width, *channels).mean(axis=(2, 4))
    np.testing.assert_allclose(area_average(images, (rows, columns)), expected, rtol=1e-14)


def test_white_stays_exactly_white():
    assert (area_average(np.full((1, 112, 92), 255, np.uint8), (31, 29)) == 255).all()


def test_an_odd_margin_is_larger_at_the_bottom_and_the_right():
    assert centre_crop(np.arange(20).reshape(1, 4, 5), (1, 2)).tolist() == [[[6, 7]]]


@pytest.mark.parametrize(("shrink", "key"), [(centre_crop, "crop"), (area_average, "size")])
def test_images_are_never_enlarged(shrink, key):
    with pytest.raises(InputError, match=rf"dataset.{key}=\[4,6\].*at most \[6,4\]"):
        shrink(np.zeros((1, 6, 4)), (4, 6))


def test_a_first_pixel_that_looks_like_white_space_is_kept():
    assert decode(b"P5 3 1 255\n\n #", "face.pgm").tolist() == [[10, 32, 35]]


@pytest.mark.parametrize("content", [b"", b"words", b"P5 3 2 255\nab"])
def test_a_corrupt_image_is_named(content):
    with pytest.raises(InputError, match=r"face\.pgm is not a readable image"):
        decode(content, "face.pgm")
