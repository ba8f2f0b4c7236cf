import json
import os
import subprocess
import sys

import pytest

from dimlab.cli.main import main


@pytest.mark.parametrize(
    "code",
    [
        "from dimlab.cli.main import main; main(['--help']); main(['--version'])",
        "import hydra_plugins.dimlab_sweeper.sweeper",
    ],
)
def test_imports_nothing_heavy(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "mlflow", "sklearn"}.intersection(modules)


def test_a_closed_pipe_is_no_error_message():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "dimlab", "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(("line", "nearest"), [("rnu", "run"), ("list reduers", "reducers")])
def test_an_unknown_word_gets_the_nearest(line, nearest, capsys):
    assert main(line.split()) == 2
    assert f"Did you mean {nearest!r}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("kind", "name", "parameters"),
    [
        ("reducers", "kmmc", {"kernel", "normalize", "n_components"}),
        ("kernels", "rbf", {"gamma"}),
        ("datasets", "orl", {"size", "crop"}),
        ("classifiers", "knn", {"n_neighbors", "metric"}),
        ("protocols", "per_class", {"train", "repeats", "shuffle"}),
        ("preprocess", "standardize", set()),
        ("experiments", "quickstart", set()),
    ],
)
def test_list(kind, name, parameters, capsys):
    assert main(["list", kind, "--json"]) == 0
    item = {item["name"]: item for item in json.loads(capsys.readouterr().out)}[name]
    assert item["plugin"] and item["summary"] and parameters <= set(item["parameters"])
    assert main(["list"]) == 0
    assert name in capsys.readouterr().out
