import importlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dimlab
from dimlab.fitting.preprocess import Standardize
from dimlab.plan import identity
from dimlab.plan.batches import plan_runs
from dimlab.plan.run import Run
from dimlab.registry.catalogue import Entry, entries
from dimlab.splits.predefined import Predefined
from dimlab.splits.stratified import PerClass


@pytest.fixture
def run():
    return Run(
        label="pca",
        data=dimlab.load_dataset("iris"),
        protocol=PerClass(train=5, repeats=2),
        preprocess=Standardize(),
        reducer=dimlab.make_reducer("pca"),
        classifier=dimlab.make_classifier("knn"),
        config={"reducer": {"name": "pca"}},
    )


def of(run, **changes):
    return identity.identities(plan_runs([replace(run, **changes)]))[0]


def test_names_are_no_part_but_config_data_and_libraries_are(run, monkeypatch):
    assert of(run) == of(run, label="other", swept={"seed": 0}, data=dimlab.load_dataset("iris"))
    X = run.data.X.copy()
    X[7, 1] += 1e-9
    data = [replace(run.data, X=X), replace(run.data, kind="images")]
    found = [of(run), of(run, config=run.config | {"tune": "none"}), *(of(run, data=d) for d in data)]
    monkeypatch.setattr(identity, "version", lambda name: "0")
    assert len({*found, of(run)}) == 5


def test_an_edited_split_file_is_another_run(run):
    found = []
    for step in (3, 3, 5):
        train = np.arange(0, 150, step)
        np.savez("splits.npz", train=train, test=np.setdiff1d(np.arange(150), train))
        found.append(of(run, protocol=Predefined(path="splits.npz")))
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize("edited", ["edited_plugin/__init__.py", "edited_plugin/deep.py", "edited_helper.py"])
def test_edited_code_is_another_run_though_its_version_is_the_same(run, monkeypatch, edited):
    Path("edited_plugin").mkdir()
    Path("edited_plugin/deep.py").touch()
    Path("edited_helper.py").touch()
    Path("edited_plugin/__init__.py").write_text("import edited_helper\nclass Mine: ...\n")
    monkeypatch.syspath_prepend(Path.cwd())
    for name in ("edited_plugin", "edited_helper"):
        monkeypatch.delitem(identity.sys.modules, name, raising=False)
    mine = Entry("mine", importlib.import_module("edited_plugin").Mine, "edited")
    monkeypatch.setitem(entries("reducer"), "mine", mine)
    config = {"reducer": {"name": "mine"}}
    before = of(run, config=config), of(run)
    with open(edited, "a") as file:
        file.write("SCALE = 2\n")
    assert of(run, config=config) != before[0]
    assert of(run) == before[1]
