"""Every Hydra application in the environment imports this module, so it imports dimlab only when used."""

from typing import Any

from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig


class DimlabSweeper(Sweeper):
    """Hands the whole sweep to dimlab, so that its runs can share work."""

    def __init__(self, params: Any, grids: Any) -> None:
        """Both are read later, from the config of each experiment in the sweep."""

    def setup(self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig) -> None:
        self._context, self._config = hydra_context, config

    def sweep(self, arguments: list[str]) -> Any:
        from dimlab.config.jobs import run_sweep

        return run_sweep(self._context, self._config, arguments)
