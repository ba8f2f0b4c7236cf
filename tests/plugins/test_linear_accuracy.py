"""Nearest-neighbour accuracy on real data: independent reference values, and scikit-learn's LDA."""

from functools import partial
from io import BytesIO
from zipfile import ZipFile

import h5py
import numpy as np
import pytest
from scipy.io import loadmat
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit
from sklearn.preprocessing import normalize, scale

from dimlab import make_reducer

pytestmark = pytest.mark.filterwarnings("ignore:.*(usable axes|collinear|one sample)")


def faces(folder, name, count):
    """The 32 x 32 crops, with the first `count` published splits of five training images a person."""
    data = loadmat(folder / name.lower() / f"{name}_32x32.mat")
    with ZipFile(folder / name.lower() / f"{name}_splits.zip") as archive:
        splits = loadmat(BytesIO(archive.read("idxData5.mat")))
    train, test = (splits[part][:count].astype(int) - 1 for part in ("idxTrain", "idxTest"))
    return data["fea"].astype(float), data["gnd"].ravel(), list(zip(train, test, strict=True))


def halved_faces(folder, name, count):
    """At 16 x 16, as scikit-learn's shrinkage takes seconds a fit on the whole crops."""
    X, y, splits = faces(folder, name, count)
    return X.reshape(-1, 16, 2, 16, 2).mean(axis=(2, 4)).reshape(len(X), -1), y, splits


def folds(X, y, repeats):
    return X, y, list(RepeatedStratifiedKFold(n_repeats=repeats, random_state=0).split(X, y))


def usps(folder):
    with h5py.File(folder / "usps/usps.h5") as file:
        X, y = (np.r_[file["train"][part][:1500], file["test"][part]] for part in ("data", "target"))
    return X.astype(float), y, [(np.arange(1500), np.arange(1500, len(X)))]


def wine(_, prepare=np.asarray):
    X, y = load_wine(return_X_y=True)
    return folds(prepare(X), y, 3)


def sonar(folder):
    table = np.loadtxt(folder / "uci/sonar.csv", delimiter=",", dtype=str)
    return folds(table[:, :-1].astype(float), table[:, -1], 10)


def indian_pines(folder):
    cube, y = (np.load(folder / f"indian_pines/Indian_pines_{part}.npy") for part in ("corrected", "gt"))
    X, y = cube[y > 0].astype(float), y[y > 0]
    return X, y, list(StratifiedShuffleSplit(2, train_size=0.1, test_size=3000, random_state=0).split(X, y))


def accuracy(reducer, X, y, splits, dimensions=(None,)):
    """The mean over the splits, in percent, at the best of the dimensions."""
    right = np.zeros(len(dimensions))
    for train, test in splits:
        known, new = reducer.fit(X[train], y[train]).transform(X[train]), reducer.transform(X[test])
        for index, size in enumerate(dimensions):
            distances = (known[:, :size] ** 2).sum(axis=1) - 2 * new[:, :size] @ known[:, :size].T
            right[index] += np.mean(y[train][distances.argmin(axis=1)] == y[test])
    return 100 * right.max() / len(splits)


@pytest.mark.parametrize(
    ("data", "name", "expected"),
    [
        ("ORL", "pca", 85.1),
        ("ORL", "mmc", 92.4),
        ("ORL", "lda", 96.3),
        ("Yale", "pca", 53.9),
        ("Yale", "mmc", 73.0),
        ("Yale", "lda", 79.6),
    ],
)
def test_the_reference_values_on_faces(data, name, expected, shared_data):
    X, y, splits = faces(shared_data, data, 10)
    reducer = make_reducer(name, n_components=60, **({"ridge": 0.1} if name == "lda" else {}))
    assert accuracy(reducer, normalize(X), y, splits, (10, 14, 20, 39, 60)) == pytest.approx(
        expected, abs=0.1
    )


DATA = {
    "orl": partial(halved_faces, name="ORL", count=3),
    "yale": partial(halved_faces, name="Yale", count=10),
    "usps": usps,
    "wine": wine,
    "scaled_wine": partial(wine, prepare=scale),
    "sonar": sonar,
    "indian_pines": indian_pines,
}


@pytest.mark.parametrize("rows", [np.asarray, normalize], ids=["raw", "unit"])
@pytest.mark.parametrize("data", DATA)
def test_default_lda_keeps_up_with_scikit_learn(data, rows, shared_data):
    X, y, splits = DATA[data](shared_data)
    peers = LinearDiscriminantAnalysis(), LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto")
    best = max(accuracy(peer, rows(X), y, splits) for peer in peers)
    assert accuracy(make_reducer("lda"), rows(X), y, splits) >= best - 1.5
