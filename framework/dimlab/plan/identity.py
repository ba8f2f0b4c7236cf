"""A run's identity: a digest of all that decides its result, by which a stored result is found again."""

import hashlib
import inspect
import platform
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from dimlab.components.dataset import Data
from dimlab.plan.batches import Plan
from dimlab.plan.run import Run
from dimlab.registry.catalogue import PLUGIN_KINDS, entries, sources_in
from dimlab.scores.record import to_json
from dimlab.splits.split import Split

_OWN = ("dimlab", "dimlab_plugins")
_NUMERICAL = ("numpy", "scipy", "scikit-learn", "numba")
_COMMON = {"", *_OWN, "numpy", "scipy", "sklearn", "numba", *sys.stdlib_module_names}
_SOURCE = {".py", ".so", ".pyd", ".yaml", ".toml", ".npy", ".npz"}  # code, and what it may read beside it


def identities(plan: Plan) -> list[str]:
    """One for each run. Labels, swept keys and the command's own keys are no part of it."""
    code, data_digest, found = _Code(), cache(_data_digest), [""] * len(plan.runs)
    rows: dict[int, str] = {}  # batches share their list of splits
    for batch in plan.batches:
        if id(batch.splits) not in rows:
            rows[id(batch.splits)] = _splits_digest(batch.splits)
        for position in batch.positions:
            run = plan.runs[position]
            config = dict(run.config) or uuid4().hex  # without one, nothing says what its components are
            found[position] = _digest(config, data_digest(run.data), rows[id(batch.splits)], code.of(run))
    return found


def _digest(*parts: Any) -> str:
    return hashlib.sha256(to_json(parts).encode()).hexdigest()[:32]


def _array_digest(array: Any, dtype: str | None = None) -> str:
    return hashlib.sha256(np.ascontiguousarray(array, dtype).data).hexdigest()


def _data_digest(data: Data) -> str:
    cube = data.scene and (data.scene.cube.shape, _array_digest(data.scene.cube))  # unlabelled pixels too
    about = data.kind, data.image_shape, data.feature_names, list(data.categories.values()), data.notes
    return _digest(data.digest, cube, about)


def _splits_digest(splits: Iterable[Split]) -> str:
    """The rows themselves, which covers whatever file they came from."""
    return _digest([_array_digest(side, "<i8") for split in splits for side in (split.train, split.test)])


class _Code:
    """Digests of the code behind runs. Each package is read once."""

    def __init__(self) -> None:
        self._source, self._component = cache(_source_digest), cache(self._component_digest)
        self._library, self._distributions = cache(self._library_digest), cache(packages_distributions)
        self._by_names: dict[str, list[str]] = {}
        libraries = [platform.python_version(), *map(_version, _NUMERICAL)]
        self._core = _digest(libraries, [self._source(name) for name in _OWN])

    def of(self, run: Run) -> list[str]:
        choices = [pipeline.chosen for pipeline in run.pipelines]
        named = repr([choices, run.config.get("reducer", {}).get("kernel"), *map(_name, run.config.items())])
        if named not in self._by_names:
            self._by_names[named] = [self._core, *map(self._component, sources_in(run.config, *choices))]
        return self._by_names[named]

    def _component_digest(self, key: str) -> str:
        kind, _, name = key.partition(".")
        entry = entries(kind)[name]
        own = _packages(base.__module__ for base in entry.cls.__mro__)
        wrapped = getattr(entry.cls, "wrapped", None)
        adapted = wrapped if isinstance(wrapped, str) else getattr(wrapped, "__module__", "")
        used = _packages([adapted, *_imported_by(own)]) - own
        sources = [(package, self._source(package)) for package in sorted(own)]
        return _digest(entry.source.version, sources, [self._library(package) for package in sorted(used)])

    def _library_digest(self, package: str) -> list[str]:
        """An installed library is known by its version, and the user's own code by its source."""
        if not any({"site-packages", "dist-packages"} & set(path.parts) for path in _paths(package)):
            return [package, self._source(package)]
        names = [package] if _version(package) else self._distributions().get(package, [])
        return [package, *map(_version, sorted(names))]


def _name(item: tuple[str, Any]) -> Any:
    kind, node = item
    return kind in PLUGIN_KINDS and (node.get("name") if isinstance(node, Mapping) else node)


def _packages(modules: Iterable[str]) -> set[str]:
    """The packages of these modules, less those that are in every identity."""
    return {name.partition(".")[0] for name in modules} - _COMMON


def _imported_by(packages: set[str]) -> Iterator[str]:
    for module in [module for name, module in sys.modules.items() if name.partition(".")[0] in packages]:
        for value in vars(module).values():
            if inspect.ismodule(value):
                yield value.__name__
            elif inspect.isclass(value) or inspect.isfunction(value):
                yield value.__module__ or ""


def _paths(package: str) -> list[Path]:
    """Empty for a local plugin's module, whose name holds the digest of its code."""
    try:
        spec = find_spec(package)
    except ValueError:
        return []
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return [Path(place) for place in places if place]


def _source_digest(package: str) -> str:
    return _digest(
        [
            (file.relative_to(root).as_posix(), hashlib.sha256(file.read_bytes()).hexdigest())
            for root in _paths(package)
            for file in [root, *sorted(root.rglob("*"))]
            if file.suffix in _SOURCE and file.is_file()
        ]
    )


def _version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return ""
