import gzip
import json
import shutil

import numpy as np
import pytest
from scipy.io import loadmat, savemat

from dimlab import InputError, load_dataset
from dimlab.cli.main import main
from dimlab.reading.locate import SetFile
from dimlab.registry.catalogue import entries
from dimlab_plugins.datasets.handwriting import MNIST

# rows, features, classes, test rows
SHAPES = {
    "yale": (165, 243 * 320, 15, None),
    "yale_b": (2414, 1024, 38, None),
    "coil20": (1440, 1024, 20, None),
    "mnist": (10000, 784, 10, None),
    "indian_pines": (10249, 200, 16, None),
    "salinas_a": (5348, 204, 6, None),
    "ionosphere": (351, 34, 2, None),
    "sonar": (208, 60, 2, None),
    "glass": (214, 9, 6, None),
    "breast_cancer_wisconsin": (699, 9, 2, None),
    "german": (1000, 20, 2, None),
    "credit": (690, 15, 2, None),
    "segment": (2310, 19, 7, None),
    "vehicle": (846, 18, 4, None),
    "landsat": (6435, 36, 6, 2000),
    "letter": (20000, 16, 26, None),
    "pendigits": (10992, 16, 10, 3498),
}


def shape(data):
    return *data.X.shape, len(data.classes), None if data.is_test is None else data.is_test.sum()


@pytest.fixture
def own(shared_data, tmp_path, monkeypatch):
    """Puts an empty data folder in place of the shared one."""

    def place(name):
        monkeypatch.setenv("DIMLAB_DATA", str(tmp_path))
        (tmp_path / name).parent.mkdir(exist_ok=True)
        return tmp_path / name

    return place


@pytest.mark.parametrize("name", SHAPES)
def test_a_set_has_its_published_shape_and_its_credit(name, shared_data):
    data, cls = load_dataset(name), entries("dataset")[name].cls
    assert shape(data) == SHAPES[name]
    assert (data.name, data.credit, data.terms) == (name, cls.credit, cls.terms)
    if data.kind == "images":
        assert (data.X.min(), data.X.max()) == pytest.approx((0, 1), abs=0.01)


def test_every_named_set_is_listed_with_credit_and_terms(capsys):
    assert main(["list", "datasets", "--json"]) == 0
    named = [item for item in json.loads(capsys.readouterr().out) if item["name"] != "file"]
    assert set(SHAPES) <= {item["name"] for item in named if item["credit"] and item["terms"]}
    assert main(["list", "datasets"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("Credit:") == printed.count("Terms:") == len(named)


def test_mstar_has_three_classes_on_request(shared_data):
    data = load_dataset("mstar", n_classes=3, size=(32, 32))
    assert shape(data) == (1285, 1024, 3, 587)
    assert data.classes.tolist() == ["BMP2", "BTR70", "T72"]


def test_cais_images_stand_upright(shared_data):
    stored = loadmat(shared_data / "orl/ORL_32x32.mat")["fea"][7].reshape(32, 32, order="F")
    np.testing.assert_array_equal(load_dataset("orl_32", crop=(4, 32)).X[7], stored[14:18].ravel() / 255)


def test_a_missing_split_file_is_named(shared_data):
    splits = load_dataset("yale_b").published_splits
    assert splits(40) == shared_data / "yale/YaleB_40Train.zip"
    with pytest.raises(InputError, match=r"YaleB_5Train\.zip.*FaceData"):
        splits(5)


def test_mnist_says_that_it_is_the_test_part(shared_data):
    assert "10,000 test images" in load_dataset("mnist").notes[0]
    with pytest.raises(InputError, match="mnist/train-images"):
        load_dataset("mnist", part="all")


def test_mnist_has_its_own_split_once_the_training_files_are_there(shared_data, own, monkeypatch):
    shutil.copytree(shared_data / "formats/idx", own("mnist"))
    made_up = [bytes(16) + b"\xff" * 784 * 2, bytes(8) + b"\3\7"]
    for file, content in zip(MNIST.files, made_up, strict=False):
        own(file.names[0]).write_bytes(gzip.compress(content))
    unverified = [SetFile(file.names, file.decode, "", file.source) for file in MNIST.files[:2]]
    monkeypatch.setattr(MNIST, "files", (*unverified, *MNIST.files[2:]))
    data = load_dataset("mnist")
    assert (shape(data), data.notes) == ((10002, 784, 10, 10000), ())
    assert data.y[:5].tolist() == [3, 7, 7, 2, 1]


def test_german_is_the_same_with_the_spaces_of_upstream(shared_data, own):
    expected = load_dataset("german").digest
    own("uci/german.data").write_bytes((shared_data / "uci/german.csv").read_bytes().replace(b",", b" "))
    assert load_dataset("german").digest == expected


def test_a_table_with_one_changed_value_is_refused(shared_data, own):
    own("uci/glass.data").write_text(
        (shared_data / "uci/glass.data").read_text().replace("13.64", "13.65", 1)
    )
    with pytest.raises(InputError, match="not an intact copy"):
        load_dataset("glass")


def test_indian_pines_is_the_same_from_the_matlab_files_of_upstream(shared_data, own):
    expected = load_dataset("indian_pines").digest
    cube = np.load(shared_data / "indian_pines/Indian_pines_corrected.npy")
    savemat(own("indian_pines/Indian_pines_corrected.mat"), {"indian_pines_corrected": cube})
    shutil.copy(shared_data / "indian_pines/Indian_pines_gt.mat", own("indian_pines/Indian_pines_gt.mat"))
    assert load_dataset("indian_pines").digest == expected


def test_random_classes_fill_their_ranges_and_follow_the_seed():
    data = load_dataset("random_classes")
    assert shape(data) == (60, 50, 3, None)
    for k in (1, 2, 3):
        assert 0 <= data.X[data.y == k].min() < 0.02 * k
        assert 0.98 * k < data.X[data.y == k].max() <= k
    assert load_dataset("random_classes").digest == data.digest
    assert load_dataset("random_classes", random_state=1).digest != data.digest


def test_the_swiss_roll_has_equal_bands_from_the_inside_out():
    data = load_dataset("swiss_roll", n_samples=120, n_classes=4)
    radius = np.hypot(data.X[:, 0], data.X[:, 2])
    np.testing.assert_array_equal(data.y[radius.argsort()], np.arange(4).repeat(30))
