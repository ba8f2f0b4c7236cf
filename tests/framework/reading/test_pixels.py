import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from dimlab import InputError
from dimlab.reading.pixels import read_pixels

RNG = np.random.default_rng(0)
GREY = RNG.integers(0, 256, (5, 7), dtype=np.uint8)
COLOUR = RNG.integers(0, 256, (5, 7, 3), dtype=np.uint8)
DEEP = RNG.integers(0, 65536, (5, 7, 3), dtype=np.uint16)


def saved(image, format, **options):
    stream = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(stream, format, **options)
    return stream.getvalue()


def scaled(content):
    pixels = read_pixels(content, "sample")
    return pixels.values / pixels.white


def png(width, height, depth, colour_type, lines):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, b"IDAT" + zlib.compress(lines), b"IEND"]))


@pytest.mark.parametrize("format", ["PNG", "PPM", "TIFF", "BMP"])
@pytest.mark.parametrize("image", [GREY, COLOUR, GREY > 99], ids=["grey", "colour", "one bit"])
def test_lossless_formats_give_their_pixels(format, image):
    np.testing.assert_array_equal(scaled(saved(image, format)), image if image.dtype == bool else image / 255)


@pytest.mark.parametrize("format", ["PNG", "PPM", "TIFF"])
def test_sixteen_bit_grey(format):
    np.testing.assert_array_equal(scaled(saved(DEEP[..., 0], format)), DEEP[..., 0] / 65535)


def test_sixteen_bit_colour_png_keeps_every_bit():
    lines = b"".join(b"\0" + line.astype(">u2").tobytes() for line in DEEP)
    np.testing.assert_array_equal(scaled(png(7, 5, 16, 2, lines)), DEEP / 65535)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(("compression", "pack"), [(1, bytes), (8, zlib.compress)])
def test_sixteen_bit_colour_tiff_keeps_every_bit(order, compression, pack):
    strip = pack(DEEP.astype(f"{order}u2").tobytes())
    tags = {256: 7, 257: 5, 258: 16, 259: compression, 262: 2, 273: 122, 277: 3, 278: 5, 279: len(strip)}
    header = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HIH", 42, 8, len(tags))
    entries = b"".join(struct.pack(f"{order}HHIHxx", tag, 3, 1, value) for tag, value in tags.items())
    np.testing.assert_array_equal(scaled(header + entries + bytes(4) + strip), DEEP / 65535)


def test_a_pgm_is_scaled_by_its_own_maximum():
    np.testing.assert_allclose(scaled(b"P2 3 1 1023 0 100 1023 "), [[0, 100 / 1023, 1]], atol=1e-5)


@pytest.mark.parametrize("format", ["PNG", "GIF", "BMP", "TIFF"])
def test_a_palette_gives_colours_and_not_their_positions(format):
    image = Image.frombytes("P", (7, 1), bytes(range(7)))
    image.putpalette(COLOUR[0].tobytes())
    np.testing.assert_array_equal(scaled(saved(image, format)), COLOUR[:1] / 255)


def test_what_transparency_hides_is_not_seen():
    image = np.array([[[9, 8, 7, 0], [0, 0, 0, 51], [255, 0, 0, 255]]], np.uint8)
    np.testing.assert_allclose(scaled(saved(image, "PNG")), [[[1, 1, 1], [0.8, 0.8, 0.8], [1, 0, 0]]])


@pytest.mark.parametrize("format", ["PNG", "JPEG", "TIFF"])
@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, -1), (8, 1)])
def test_photographs_are_turned_upright(format, orientation, turns):
    exif = Image.Exif()
    exif[274] = orientation
    expected = np.rot90(scaled(saved(GREY, format)), turns)
    np.testing.assert_array_equal(scaled(saved(GREY, format, exif=exif)), expected)


def test_floats_are_kept_unless_they_are_nan():
    assert scaled(saved(np.float32([[-2, 3.5]]), "TIFF")).tolist() == [[-2, 3.5]]
    with pytest.raises(InputError, match="sample has pixels that are NaN"):
        scaled(saved(np.float32([[0, np.nan]]), "TIFF"))


@pytest.mark.parametrize("format", ["PNG", "JPEG", "PPM", "GIF", "TIFF", "BMP"])
def test_half_a_file_is_named(format):
    content = saved(np.tile(COLOUR, (9, 9, 1)), format)
    with pytest.raises(InputError, match="sample is not a readable image"):
        scaled(content[: len(content) // 2])


def test_a_vast_image_is_refused_from_its_header():
    with pytest.raises(InputError, match=r"sample is too large.*limit"):
        scaled(png(100_000, 100_000, 8, 0, b""))


@pytest.mark.parametrize(
    ("name", "shape"), [("16_bit_binary.pgm", (100, 20)), ("hopper_16bit.pgm", (128, 128))]
)
def test_binary_pgm_samples(shared_data, name, shape):
    content = (shared_data / "formats/images" / name).read_bytes()
    stored = np.frombuffer(content[-2 * np.prod(shape) :], ">u2").reshape(shape)
    np.testing.assert_array_equal(scaled(content), stored / 65535)


def test_the_plain_pgm_sample(shared_data):
    content = (shared_data / "formats/images/hopper_8bit_plain.pgm").read_bytes()
    stored = np.array(content.split()[-128 * 128 :], dtype=int).reshape(128, 128)
    np.testing.assert_array_equal(scaled(content), stored / 255)


def test_the_tiff_samples_agree_in_both_byte_orders(shared_data):
    little, big = (
        scaled((shared_data / f"formats/images/16bit.{name}.tif").read_bytes())
        for name in ("cropped", "MM.cropped")
    )
    np.testing.assert_array_equal(little, big)
    assert (big.shape, big.min(), big.max()) == ((64, 64), 291 / 65535, 694 / 65535)


def test_a_raw_chip_gives_magnitudes_and_is_checked(shared_data):
    content = (shared_data / "mstar/raw/T72_HB03787.015").read_bytes()
    planes = np.frombuffer(content[-8 * 128 * 128 :], ">f4").reshape(2, 128, 128)
    np.testing.assert_array_equal(scaled(content), planes[0])
    with pytest.raises(InputError, match="sample is not a readable image"):
        scaled(content[:-9] + bytes(9))
