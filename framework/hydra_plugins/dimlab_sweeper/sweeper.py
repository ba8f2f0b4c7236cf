"""Every Hydra application in the environment imports this module, so it does not import dimlab."""

from collections.abc import Sequence
from typing import Any

from hydra.plugins.launcher import Launcher
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class DimlabSweeper(Sweeper):
    """Hands the whole sweep to dimlab, so that its runs can share work."""

    def __init__(self, params: Any, grids: Any) -> None:
        """Both are read later, from the config of each experiment in the sweep."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self._run_sweep = task_function

    def sweep(self, arguments: list[str]) -> Any:
        return self._run_sweep(arguments)


class RelayLauncher(Launcher):
    """Hands another sweeper's batches to dimlab, which gives the real launcher only what is left to do."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self._run_batch = task_function

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> Any:
        return self._run_batch(job_overrides)
