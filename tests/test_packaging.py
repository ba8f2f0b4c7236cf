"""A built wheel works on its own, outside the checkout."""

import csv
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
