"""Hydra jobs. A sweep is normally one job, so that its runs share work."""

from functools import partial
from pathlib import Path
from typing import Any, Literal

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import run_job
from hydra.experimental.callback import Callback
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from dimlab.components.parameters import Count, Parameter
from dimlab.config.build import RunSpec, build_runs, effective_config, make_components
from dimlab.config.labels import label_runs
from dimlab.config.loader import plain
from dimlab.config.sweep import Job, expand
from dimlab.errors import InputError, unknown
from dimlab.plan.run import Run
from dimlab.registry.catalogue import LocalPlugins
from dimlab.scores.tables import Results
from dimlab.sinks.folder import Folder
from dimlab.sinks.leaderboard import leaderboard
from dimlab.sinks.study import run_study
from dimlab.tracking.settings import Tracking

_COMMAND_SETTINGS = {
    "output": str,
    "n_jobs": Count | Literal[-1] | None,
    "timeout": float | None,
    "memory": int | str | None,
    "cluster": str | None,
    "resume": bool,
    "dry_run": bool,
    "tracking.enabled": bool,
    "tracking.uri": str | None,
    "tracking.experiment": str | None,
}


class RunFailed(Exception):
    """Tells another sweeper that a job failed. The job has already reported why."""


def check_command(config: DictConfig) -> None:
    """Raise `InputError` for a wrong value of a key that holds for the whole command."""
    if not isinstance(config.get("tracking"), DictConfig):
        raise InputError("tracking holds several keys. To log nothing, use tracking.enabled=false.")
    for key, annotation in _COMMAND_SETTINGS.items():
        Parameter(key, annotation, None, "").check(OmegaConf.select(config, key), "config")
    for key in config.tracking:
        if f"tracking.{key}" not in _COMMAND_SETTINGS:
            raise unknown("key", f"tracking.{key}", _COMMAND_SETTINGS)
    if not config.output:
        raise InputError("output is empty. Name a folder for the result files.")


def run_together(runs: list[Run], config: DictConfig) -> Results:
    """The task of one Hydra job: score `runs`, and write to the job's folder."""
    tracking = Tracking(config.tracking.get("uri"), config.tracking.get("experiment"))
    return run_study(
        runs,
        output=Path(HydraConfig.get().runtime.output_dir),
        n_jobs=config.get("n_jobs"),
        tracking=tracking if config.tracking.enabled else None,
    )


def run_alone(plugins: LocalPlugins, config: DictConfig) -> float:
    """The task under another sweeper. It may optimise the result, so that is never a test score."""
    typed = [override.lstrip("+").partition("=")[0] for override in HydraConfig.get().overrides.task]
    specs = label_runs([effective_config(plain(config, resolve=True), typed)])
    (result,) = run_together(build_runs(specs), config).runs
    if result.status == "failed":
        raise RunFailed(result.reason)
    return result.numbers().get("validation_accuracy", float("nan"))


def run_sweep(context: HydraContext, config: DictConfig, overrides: list[str]) -> Results:
    """What our sweeper does."""
    HydraConfig.instance().set_config(config)
    for_hydra: Any = OmegaConf.to_container(config.hydra.overrides.hydra)
    jobs = expand(context.config_loader, config.hydra.job.config_name, [*for_hydra, *overrides])
    if config.hydra.runtime.choices["hydra/launcher"] != "basic" or _watches_jobs(context):
        return _launch(context, config, jobs)
    task = partial(run_together, build_runs([job.spec for job in jobs]))
    results: Results = run_job(task, config, "hydra.sweep.dir", None, context).return_value
    return results


def _watches_jobs(context: HydraContext) -> bool:
    return any(
        getattr(type(callback), hook, default) is not default
        for callback in context.callbacks.callbacks
        for hook, default in (("on_job_start", Callback.on_job_start), ("on_job_end", Callback.on_job_end))
    )


def _launch(context: HydraContext, config: DictConfig, jobs: list[Job]) -> Results:
    """A Hydra job for each run, in a folder of its own, then the tables of them all."""
    specs = [job.spec for job in jobs]
    for spec in specs:
        make_components(spec.config)
    launcher = Plugins.instance().instantiate_launcher(
        hydra_context=context, task_function=partial(_run_numbered, LocalPlugins(), specs), config=config
    )
    returned = launcher.launch([job.overrides for job in jobs], initial_job_idx=0)
    results = Results([result for job in returned for result in job.return_value.runs])
    folder = Folder(Path(config.hydra.sweep.dir))
    folder.prepare()
    for result in results.runs:
        folder.write_record(result)
    folder.write_tables(results)
    print(leaderboard(results.runs))
    return results


def _run_numbered(plugins: LocalPlugins, specs: list[RunSpec], config: DictConfig) -> Results:
    return run_together(build_runs([specs[HydraConfig.get().job.num]]), config)
