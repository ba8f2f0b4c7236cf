from zipfile import ZipFile

import numpy as np
import pytest

from dimlab import InputError, load_dataset


@pytest.fixture(scope="module")
def files(shared_data):
    with ZipFile(shared_data / "orl/att_faces.zip") as archive:
        names = [f"s{person}/{shot}.pgm" for person in range(1, 41) for shot in range(1, 11)]
        return {name: archive.read(f"att_faces/{name}") for name in names}


@pytest.fixture(scope="module")
def pixels(files):
    """Without an image library: a binary PGM file ends with its pixels."""
    return np.array([np.frombuffer(content[-112 * 92 :], np.uint8) for content in files.values()]) / 255


@pytest.fixture
def own_copy(tmp_path, monkeypatch):
    monkeypatch.setenv("DIMLAB_DATA", str(tmp_path))
    (tmp_path / "orl").mkdir()
    return tmp_path / "orl" / "att_faces.zip"


def pack(path, files):
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def test_orl_is_in_natural_order(pixels):
    data = load_dataset("orl")
    np.testing.assert_array_equal(data.X, pixels)
    np.testing.assert_array_equal(data.y, np.arange(1, 41).repeat(10))
    assert (data.kind, data.image_shape) == ("images", (112, 92))
    assert "Olivetti Research Laboratory" in data.credit


def test_orl_shrinks_to_unrounded_block_means(pixels):
    expected = pixels.reshape(400, 28, 4, 23, 4).mean(axis=(2, 4)).reshape(400, -1)
    np.testing.assert_allclose(load_dataset("orl", size=(28, 23)).X, expected, rtol=1e-14)


def test_a_repacked_copy_gives_the_same_rows(files, pixels, own_copy):
    pack(own_copy, {"__MACOSX/s1/._1.pgm": b"stray", **dict(sorted(files.items()))})
    np.testing.assert_array_equal(load_dataset("orl").X, pixels)


@pytest.mark.parametrize(
    "damage",
    [
        lambda files: files | {"s2/1.pgm": files["s2/1.pgm"].replace(b"\n", b"\r\n")},
        lambda files: {name: content for name, content in files.items() if name != "s40/10.pgm"},
    ],
    ids=["line endings", "a missing face"],
)
def test_a_damaged_copy_is_refused(files, own_copy, damage):
    pack(own_copy, damage(files))
    with pytest.raises(InputError, match="not an intact copy"):
        load_dataset("orl")


def test_a_web_page_saved_as_the_archive_is_refused(own_copy):
    own_copy.write_text("<html>Not found</html>")
    with pytest.raises(InputError, match="not an intact copy"):
        load_dataset("orl")


def test_a_missing_archive_says_where_to_get_it_and_where_to_put_it(own_copy, monkeypatch):
    with pytest.raises(InputError, match="https://cam-orl") as error:
        load_dataset("orl")
    assert str(own_copy) in str(error.value)
    monkeypatch.delenv("DIMLAB_DATA")
    with pytest.raises(InputError, match=r"https://cam-orl.*orl.att_faces.zip.*DIMLAB_DATA"):
        load_dataset("orl")
