"""Images as rows: decoded, cropped, shrunk and flattened."""

import io
from abc import ABC
from collections.abc import Iterable

import numpy as np
from PIL import Image

from dimlab.components.dataset import Data, Dataset
from dimlab.components.parameters import Count
from dimlab.errors import InputError
from dimlab.numerics.rows import Array


class ImageDataset(Dataset, ABC):
    """A data set with an image a row.

    size: rows and columns to shrink each image to, by area averaging; by default its own.
    crop: rows and columns to cut from the centre of each image, before it is shrunk.
    """

    size: tuple[Count, Count] | None = None
    crop: tuple[Count, Count] | None = None

    def from_images(self, images: Array, y: Array, *, white: float, name: str, credit: str) -> Data:
        """Data from a stack of images, (n, rows, columns) or (n, rows, columns, channels).

        `white` is the stored value that becomes 1.
        """
        if self.crop is not None:
            images = centre_crop(images, self.crop)
        if self.size is not None:
            images = area_average(images, self.size)
        X = np.divide(images, white, dtype=float, order="C").reshape(len(images), -1)
        return Data(X, y, name=name, kind="images", image_shape=images.shape[1:], credit=credit)


def decode(content: bytes, name: str) -> Array:
    """The stored pixel values of an image file."""
    try:
        with Image.open(io.BytesIO(content)) as image:
            return np.asarray(image)
    except (OSError, ValueError) as error:
        raise InputError(f"{name} is not a readable image. Replace it with an intact copy.") from error


def centre_crop(images: Array, crop: Iterable[int]) -> Array:
    """The middle of each image. An odd margin leaves its extra pixel at the bottom or the right."""
    rows, columns = _within(images, crop, "crop")
    top, left = (images.shape[1] - rows) // 2, (images.shape[2] - columns) // 2
    return images[:, top : top + rows, left : left + columns]


def area_average(images: Array, size: Iterable[int]) -> Array:
    """Each new pixel is the mean of the area that it covers, with part pixels counted in proportion."""
    rows, columns = _within(images, size, "size")
    n, height, width, *channels = images.shape
    down, across = _overlaps(rows, height), _overlaps(columns, width).T
    shrunk = np.empty((n, *channels, rows, columns))
    # One at a time, so that the full-size stack never exists as floats.
    for image, out in zip(np.moveaxis(images, (1, 2), (-2, -1)), shrunk, strict=True):
        np.matmul(down @ image, across, out=out)
    shrunk /= height * width
    return np.moveaxis(shrunk, (-2, -1), (1, 2))


def _overlaps(new: int, old: int) -> Array:
    """The length that each new pixel shares with each old one, on a line of length new * old.

    Whole numbers keep the sums exact, so that white stays white and every BLAS gives the same bits.
    """
    starts, old_starts = np.arange(new)[:, None] * old, np.arange(old) * new
    shared: Array = np.minimum(starts + old, old_starts + new) - np.maximum(starts, old_starts)
    return shared.clip(min=0).astype(float)


def _within(images: Array, shape: Iterable[int], key: str) -> tuple[int, int]:
    (rows, columns), (height, width) = shape, images.shape[1:3]
    if rows > height or columns > width:
        raise InputError(
            f"dataset.{key}=[{rows},{columns}] is larger than the images, which have {height} rows and "
            f"{width} columns at that step. Give [rows,columns] of at most [{height},{width}]."
        )
    return rows, columns
