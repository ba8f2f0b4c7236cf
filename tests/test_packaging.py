"""A built wheel works on its own, outside the checkout."""

import csv
import json
import os
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest


def run(*command):
    clean = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "DIMLAB_DATA")}
    done = subprocess.run(command, env=clean, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-build-isolation",
        "--no-deps",
        "--no-index",
        "-w",
        folder,
        checkout,
    )
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def scripts(wheel, tmp_path_factory):
    """The programs of a new environment that holds the wheel and borrows this one's dependencies."""
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    run(sys.executable, "-m", "pip", "--python", home, "install", "--no-deps", "--no-index", wheel)
    # Python skips the .pth files of a folder added this way, so an editable dimlab there stays hidden.
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return Path(paths["scripts"])


def test_the_wheel_holds_its_packages_presets_and_licence(wheel):
    with ZipFile(wheel) as archive:
        files = set(archive.namelist())
    packages = {file.split("/")[0] for file in files if ".dist-info/" not in file}
    assert packages == {"dimlab", "dimlab_plugins", "hydra_plugins"}
    assert {"dimlab/py.typed", "dimlab/conf/config.yaml", "dimlab/conf/experiment/orl_kernels.yaml"} <= files
    assert "hydra_plugins/__init__.py" not in files  # it would hide other packages' Hydra plugins
    assert any(file.endswith("/LICENSE") for file in files)


def test_the_installed_wheel_does_not_see_the_checkout(scripts, checkout):
    code = "import sys, dimlab; print(dimlab.__file__, *sys.path, sep='\\n')"
    package, *search_path = map(Path, run(scripts / "python", "-c", code).splitlines())
    assert package.is_relative_to(scripts.parent)
    assert not {checkout / "framework", checkout / "plugins"} & set(search_path)


def test_the_installed_wheel_runs_the_quickstart(scripts):
    leaderboard = run(scripts / "dimlab", "run", "experiment=quickstart", "output=out")
    summary = list(csv.DictReader(Path("out/summary.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert len(summary) > 1
    assert {row["status"] for row in summary} == {"done"}
    assert all(row["reducer"] in leaderboard for row in summary)
    assert max(float(row["selected_accuracy"]) for row in summary) > 0.95
    assert Path("mlflow.db").is_file()


def test_a_scaffolded_plugin_works_beside_the_installed_wheel(scripts):
    from mlflow import MlflowClient
    from sklearn.datasets import load_wine

    dimlab = scripts / "dimlab"
    run(dimlab, "new-plugin", "my-method")
    with Path("my-method/src/my_method/__init__.py").open("a") as source:
        source.write("\nimport os\nopen(f'{os.getpid()}.pid', 'w').close()\n")  # shows who imports it
    run(scripts / "python", "-m", "pip", "install", "--no-build-isolation", "--no-index", "./my-method")

    listed = {item["name"]: item for item in json.loads(run(dimlab, "list", "reducers", "--json"))}
    assert "weight" in listed["my_method"]["parameters"]
    assert "my_method" in run(dimlab, "check", "my_method")

    sweep = "run -m dataset=wine reducer=my_method reducer.weight=0,1,4 n_jobs=2 output=out"
    run(dimlab, *sweep.split())
    # The command's workers may be forked. Those of compare find the plugin for themselves.
    before = set(Path().glob("*.pid"))
    call = "import dimlab; r = dimlab.compare(dimlab.load_dataset('wine'), reducers='my_method', n_jobs=2)"
    assert "done" in run(scripts / "python", "-c", f"{call}; print(r.runs[0].status)")
    assert len(set(Path().glob("*.pid")) - before) == 3
    summary = list(csv.DictReader(Path("out/summary.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["status"] for row in summary] == ["done"] * 3
    assert len({row["selected_accuracy"] for row in summary}) > 1

    client = MlflowClient(f"sqlite:///{Path('mlflow.db').resolve()}")
    logged = client.search_runs([client.get_experiment_by_name("wine").experiment_id])
    assert sorted(float(entry.data.params["reducer.weight"]) for entry in logged) == [0, 1, 4]
    assert {entry.data.tags["version.my-method"] for entry in logged} == {"0.1.0"}

    wine = load_wine(as_frame=True)
    wine.data.to_csv("new.csv", index=False)
    run(dimlab, "fit", "dataset=wine", "reducer=my_method", "tracking.enabled=false", "model=model.zip")
    labels = [
        row["label"] for row in csv.DictReader(run(dimlab, "predict", "model.zip", "new.csv").splitlines())
    ]
    assert labels == list(wine.target_names[wine.target])
