"""The one run that the keys of `dimlab fit` describe."""

from hydra.types import RunMode

from dimlab.config.build import build_runs
from dimlab.config.jobs import check_command
from dimlab.config.literal import protect_text
from dimlab.config.loader import Loader, plain_errors
from dimlab.config.sweep import expand
from dimlab.errors import DimlabError, InputError
from dimlab.fitting.unloaded import Unloaded
from dimlab.plan.run import Run
from dimlab.tracking.settings import Tracking


def single_run(overrides: list[str], config_name: str, config_dir: str | None) -> tuple[Run, Tracking | None]:
    """The run, and where to log it if anywhere."""
    overrides = list(map(protect_text, overrides))
    with plain_errors():
        loader = Loader(config_dir)
        config = loader.load_configuration(config_name, overrides, RunMode.MULTIRUN)
        check_command(config)
        jobs = expand(loader, config_name, overrides)
        tracking = Tracking(config.tracking.get("uri"), config.tracking.get("experiment"))
        if len(jobs) > 1:
            raise InputError(
                f"These values make {len(jobs)} pipelines, and a model is one. Give each key one value, "
                "or let dimlab choose with reducer=auto or tune=full."
            )
        [run] = build_runs([jobs[0].spec])
        if isinstance(run.data, Unloaded):
            raise DimlabError(run.data.reason)
        return run, tracking if config.tracking.enabled else None
