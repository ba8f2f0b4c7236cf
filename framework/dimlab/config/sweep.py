"""From the command line and a preset to the distinct runs of a sweep.

Hydra composes once per option of a group. Values are then set on plain data, which is far quicker.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from hydra.core.config_loader import ConfigLoader
from hydra.types import RunMode
from omegaconf import OmegaConf

from dimlab.config.axes import MAX_COMBINATIONS, Axis, Choice, Grid, parse_grid, parse_mapping, too_large
from dimlab.config.build import PIPELINE, RUN_KEYS, RunSpec, effective_config
from dimlab.config.keys import COMMAND_KEYS, KeyUse
from dimlab.config.labels import label_runs
from dimlab.config.loader import Loader, is_for_hydra, plain, resolved, unknown_key
from dimlab.config.tree import Tree, flatten, frozen, with_value, without
from dimlab.errors import InputError
from dimlab.registry.catalogue import built_in

Point = list[tuple[Axis, Choice]]


class Job(NamedTuple):
    spec: RunSpec
    overrides: list[str]  # what makes Hydra compose this run alone


class _Composed(NamedTuple):
    tree: Tree
    sweeper: Tree


def expand(loader: ConfigLoader, config_name: str, overrides: list[str]) -> list[Job]:
    """Every distinct run, in the order of the sweep."""
    return Sweep(loader, config_name, overrides).jobs()


class Sweep:
    """It is `sampled` if a search, such as Optuna's, draws its values."""

    def __init__(
        self, loader: ConfigLoader, config_name: str, overrides: list[str], sampled: bool = False
    ) -> None:
        self.loader, self.sampled = loader, sampled
        for_hydra = list(filter(is_for_hydra, overrides))
        self.typed = parse_grid(
            [override for override in overrides if override not in for_hydra], loader, sampled
        )
        self.compose = cache(partial(_compose, loader, config_name, *for_hydra))
        self.is_own_preset = cache(loader.is_own_preset) if isinstance(loader, Loader) else lambda name: False

    def jobs(self) -> list[Job]:
        return self._jobs(self._grids)

    def check_for_another_sweeper(self) -> None:
        """Refuse what is too large, to a sweeper that makes a run of each dimension, and wrong keys."""
        if not self.sampled:
            _check_size(sum(prod(axis.size for axis in grid.values()) for grid in self._grids))
        for grid in self._grids:
            self._check_keys(grid)
        self._jobs([{key: _for_checking(axis) for key, axis in grid.items()} for grid in self._grids])

    def trial(self, overrides: list[str]) -> Job:
        """The run for one set of values from another sweeper."""
        grid = parse_grid(overrides, self.loader)
        _, config = self._point(grid, tuple(axis.choices[0] for axis in grid.values()))
        fixed = {key for grid in self._grids for key, axis in grid.items() if axis.size == 1}
        config |= {"validate": True} if self.sampled else {}
        [spec] = label_runs([config], grid.keys() - fixed, in_full=True)
        return Job(spec, overrides)

    def _jobs(self, grids: list[Grid]) -> list[Job]:
        _check_size(sum(prod(len(axis.choices) for axis in grid.values()) for grid in grids))
        use = KeyUse(self.typed)
        distinct: dict[Any, tuple[Tree, list[str]]] = {}
        for grid in grids:
            self._check_keys(grid)
            for choices in product(*(axis.choices for axis in grid.values())):
                tree, config = self._point(grid, choices)
                use.record(tree, config, grid)
                distinct.setdefault(frozen(config), (config, [choice.override for choice in choices]))
        use.check()

        specs = label_runs([config for config, _ in distinct.values()], _swept_keys(grids))
        return [Job(spec, overrides) for spec, (_, overrides) in zip(specs, distinct.values(), strict=True)]

    def _point(self, grid: Grid, choices: tuple[Choice, ...]) -> tuple[Tree, Tree]:
        """Its whole config and its effective one."""
        tree = self._with_built_ins(self._tree(list(zip(grid.values(), choices, strict=True))), grid, choices)
        return tree, effective_config(tree, grid)

    def _with_built_ins(self, tree: Tree, grid: Grid, choices: tuple[Choice, ...]) -> Tree:
        """In dimlab's own presets, a name that a plugin also claims still means the built-in."""
        study = dict(zip(grid, choices, strict=True)).get("experiment")
        if study and self.is_own_preset(str(study.value)):
            for kind in set(PIPELINE) - self.typed.keys():
                if isinstance(node := tree.get(kind), dict) and isinstance(node.get("name"), str):
                    tree = with_value(tree, f"{kind}.name", built_in(kind, node["name"]))
        return tree

    @cached_property
    def _grids(self) -> list[Grid]:
        return list(self._each_grid())

    def _each_grid(self) -> Iterator[Grid]:
        """Each grid of each experiment, under the command line's axes."""
        outer = [axis for axis in self.typed.values() if axis.is_group and axis.key not in PIPELINE]
        for choices in product(*(axis.choices for axis in outer)):
            chosen = {a.key: a.keeping([choice.value]) for a, choice in zip(outer, choices, strict=True)}
            sweeper = self.compose(*_base_overrides(self.typed | chosen)).sweeper
            shared = parse_mapping(sweeper.get("params"), self.loader, self.sampled)
            mappings = sweeper.get("grids") or [{}]
            if not isinstance(mappings, list):
                raise InputError("hydra.sweeper.grids must be a list. Start each grid with `- `.")
            listed = [parse_mapping(mapping, self.loader) for mapping in mappings]
            for grid in listed:
                yield shared | grid | _narrowed(self.typed | chosen, grid, listed)

    def _check_keys(self, grid: Grid) -> None:
        tree = self.compose(*_base_overrides(grid)).tree
        known = {*tree, *flatten(tree)}
        for key, axis in grid.items():
            head = key.partition(".")[0]
            if not (axis.is_group or axis.adds or head in (*PIPELINE, "search") or key in known):
                raise unknown_key(key, tree)
            if head in COMMAND_KEYS and (len(axis.choices) > 1 or key not in self.typed):
                raise InputError(
                    f"{key} holds for the whole command, so it cannot be swept. Give it one value."
                )

    def _tree(self, point: Point) -> Tree:
        """The resolved config at one point of a grid."""
        groups = [(axis, choice.override) for axis, choice in point if axis.is_group]
        varied = [override for axis, override in groups if axis.key in PIPELINE and len(axis.choices) > 1]
        fixed = [override for _, override in groups if override not in varied]
        tree = base = self.compose(*fixed).tree
        for override in varied:
            option = self.compose(*fixed, override).tree
            tree = tree | {key: value for key, value in option.items() if value != base.get(key)}
        for axis, choice in point:
            if not axis.is_group:
                tree = without(tree, axis.key) if axis.removes else with_value(tree, axis.key, choice.value)
        added = [axis.key.partition(".")[0] for axis, _ in point if axis.adds or axis.is_group]
        for key in tree.keys() - {*PIPELINE, *RUN_KEYS, *COMMAND_KEYS, *added}:
            if f"${{{key}" not in repr(tree):  # from a YAML file, and nothing refers to it
                raise unknown_key(key, tree)
        return resolved({key: value for key, value in tree.items() if key not in COMMAND_KEYS})


def _check_size(size: int) -> None:
    if size > MAX_COMBINATIONS:
        raise too_large("The sweep", size)


def _for_checking(axis: Axis) -> Axis:
    """Which keys apply depends on the components alone."""
    return axis if axis.is_group else replace(axis, choices=axis.choices[:1])


def _compose(loader: ConfigLoader, config_name: str, *overrides: str) -> _Composed:
    config = loader.load_configuration(config_name, list(overrides), RunMode.MULTIRUN)
    sweeper: Any = OmegaConf.to_container(config.hydra.sweeper)
    return _Composed(plain(config), sweeper)


def _base_overrides(grid: Grid) -> list[str]:
    return [axis.choices[0].override for axis in grid.values() if axis.is_group and len(axis.choices) == 1]


def _narrowed(typed: Grid, grid: Grid, grids: list[Grid]) -> Grid:
    """The command line's axes for one of `grids`. A name that only other grids list is left to them."""
    axes = dict(typed)
    for key in filter(grid.__contains__, typed):
        if typed[key].is_group:
            listed = [value for other in grids if key in other for value in other[key].values]
            mine = [value for value in typed[key].values if value in grid[key].values or value not in listed]
            axes[key] = typed[key].keeping(mine)
    return axes


def _swept_keys(grids: list[Grid]) -> list[str]:
    values: dict[str, set[Any]] = defaultdict(set)
    for grid in grids:
        for key, axis in grid.items():
            values[key].update(map(frozen, axis.values))
    return [key for key, seen in values.items() if len(seen) > 1]
