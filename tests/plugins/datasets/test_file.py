import numpy as np
import pandas as pd
import pytest

import dimlab
from dimlab.cli.main import main

# file: rows, features, classes and any keys
SETS = {
    "orl/att_faces.zip": (400, 112 * 92, 40),
    "orl/ORL_32x32.mat": (400, 1024, 40),
    "yale/Yale_32x32.mat": (165, 1024, 15),
    "yale/Yale_64x64.mat": (165, 4096, 15),
    "yale/YaleB_32x32.mat": (2414, 1024, 38),
    "yale/yalefaces.zip": (166, 243 * 320, 15),
    "coil20/COIL20.mat": (1440, 1024, 20),
    "indian_pines/Indian_pines_corrected.npy": (10249, 200, 16),
    "salinas_a/SalinasA_corrected.mat": (5348, 204, 6),
    "mstar/MSTAR-10.zip": (5171, 64, 10, {"crop": (8, 8)}),
    "usps/usps.h5": (9298, 256, 10),
    "usps/zip.train.gz": (7291, 256, 10, {"label": 0}),
    "usps/zip.test.gz": (2007, 256, 10, {"label": 0}),
    "uci/ionosphere.data": (351, 34, 2),
    "uci/sonar.csv": (208, 60, 2),
    "uci/glass.data": (214, 9, 6),
    "uci/wine.csv": (178, 13, 3),
    "uci/wine.arff": (178, 13, 3),
    "uci/breast-cancer-wisconsin.data": (699, 9, 2, {"label": -1}),
    "uci/german.csv": (1000, 20, 2, {"label": -1}),
    "uci/credit.a.arff": (690, 15, 2),
    "uci/segment.arff": (2310, 19, 7),
    "uci/vehicle.arff": (846, 18, 4),
    "uci/sat.trn": (4435, 36, 6, {"label": -1}),
    "uci/sat.tst": (2000, 36, 6, {"label": -1}),
    "uci/letter-recognition.data": (20000, 16, 26),
    "uci/pendigits.tra": (7494, 16, 10, {"label": -1}),
    "uci/pendigits.tes": (3498, 16, 10, {"label": -1}),
    "formats/idx/t10k-images-idx3-ubyte.gz": (10000, 784, 10),
}


@pytest.mark.parametrize("name", SETS)
def test_every_labelled_set_loads(name, shared_data):
    rows, features, classes, keys = (*SETS[name], {})[:4]
    data = dimlab.load_dataset("file", path=shared_data / name, **keys)
    assert (*data.X.shape, len(data.classes)) == (rows, features, classes)


@pytest.mark.parametrize("sweep", [False, True])
def test_paths_need_no_inner_quotes(sweep):
    paths = ["[人脸] a,b=c (1).npy", "it's ${x}.npy"][: 1 + sweep]
    y = np.arange(12) % 2
    for path in paths:
        np.save(path, np.random.default_rng(0).random((12, 3)) + 5 * y[:, None])
    np.save("y,2.npy", y)
    np.savez("分 [1],=.npz", train=np.arange(8))
    keys = [f"dataset.path={','.join(paths)}", "dataset.label=y,2.npy", "protocol.path=分 [1],=.npz"]
    rest = ["dataset=file", "protocol=predefined", "tracking.enabled=false", "n_jobs=1", "output=出 [a],b=c"]
    assert main(["run", *["-m"] * sweep, *rest, *keys]) == 0
    assert pd.read_csv("出 [a],b=c/summary.csv").selected_accuracy.tolist() == [1] * len(paths)
