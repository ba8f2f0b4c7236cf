"""Published and independently computed scores, through the command."""

import pandas as pd
import pytest

from dimlab.cli.main import main

pytestmark = pytest.mark.usefixtures("shared_data")

# Deng Cai's nearest-centroid errors in percent, for 2 to 8 training images a class.
CAI = {
    "orl_32": [32.6, 25.9, 22.1, 19.3, 17.8, 16.4, 15.2],
    "yale_32": [57.2, 48.9, 43.4, 39.8, 37.8, 34.7, 31.7],
}


def percent(*arguments):
    fixed = ["reducer=none", "n_jobs=1", "tracking.enabled=false", "output=out"]
    assert main(["run", "-m", *fixed, *arguments]) == 0
    return 100 * pd.read_csv("out/summary.csv")["selected_accuracy"]


def test_usps_makes_113_errors():
    assert (100 - percent("dataset=usps").item()) / 100 * 2007 == pytest.approx(113, abs=0.01)


def test_mstar_with_ten_classes():
    assert round(percent("dataset=mstar").item(), 2) == 95.88


@pytest.mark.parametrize(("name", "expected"), [("orl_32", 86.35), ("yale_32", 56.22)])
def test_nearest_neighbour_on_the_published_splits(name, expected):
    score = percent(f"dataset={name}", "preprocess=unit_norm", "protocol=predefined", "protocol.train=5")
    assert round(score.item(), 2) == expected


@pytest.mark.parametrize("name", CAI)
def test_cais_nearest_centroid_errors(name):
    protocol = ["protocol=predefined", "protocol.train=range(2,9)"]
    errors = 100 - percent(f"dataset={name}", "preprocess=unit_norm", "classifier=centroid", *protocol)
    assert [round(error, 1) for error in errors] == CAI[name]
