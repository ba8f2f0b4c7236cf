"""Runs a study, and sends its results to the output folder, MLflow and the terminal."""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from dimlab.errors import DimlabError
from dimlab.fitting.execute import execute
from dimlab.plan.batches import Plan, plan_runs
from dimlab.plan.resources import Resources
from dimlab.plan.run import Run
from dimlab.scores.tables import Results
from dimlab.sinks.folder import Folder
from dimlab.sinks.leaderboard import leaderboard
from dimlab.sinks.ranking import rankings
from dimlab.sinks.text import printable
from dimlab.tracking.courier import Courier
from dimlab.tracking.location import locate
from dimlab.tracking.reports import remember
from dimlab.tracking.settings import Tracking


def run_study(runs: Sequence[Run], *, output: Path, n_jobs: int | None, tracking: Tracking | None) -> Results:
    """A mistake in the runs or the settings raises `InputError` before anything is written."""
    plan = plan_runs(runs)
    if tracking:
        locate(tracking)
    folder = Folder(output)
    folder.prepare()
    with Courier(tracking) if tracking else nullcontext() as courier:
        results = _execute(plan, n_jobs, folder, courier)
        folder.write_tables(results)
        folder.write_store(remember(courier.location) if courier else "")
        _plot(results, folder)
        print(leaderboard(results.runs), flush=True)
        _map(results, runs, folder)
    print(f"\nResults are in {printable(str(output))}", file=sys.stderr)
    if courier:
        if courier.error:
            raise DimlabError(f"The result files are complete, but MLflow lacks runs. {courier.error}")
        print(f"Logged to {printable(str(courier.location))}; see them with `dimlab ui`", file=sys.stderr)
    return results


def _execute(plan: Plan, n_jobs: int | None, folder: Folder, courier: Courier | None) -> Results:
    finished = {}
    columns = *Progress.get_default_columns(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=4) as bar:
        task = bar.add_task(f"0/{len(plan.runs)} runs", total=plan.steps)

        def advance(steps: int) -> None:
            bar.advance(task, steps)
            if courier:
                courier.check()

        for index, result in execute(plan, resources=Resources(n_jobs, isolate=True), advance=advance):
            finished[index] = result
            record = folder.write_record(result)
            if courier:
                courier.log(record)
            bar.update(task, description=f"{len(finished)}/{len(plan.runs)} runs")
    return Results([finished[index] for index in range(len(plan.runs))])


def _plot(results: Results, folder: Folder) -> None:
    from dimlab.sinks.plot import save_plot  # by now matplotlib's slow import overlaps MLflow's

    with folder.writing("accuracy.png") as file:
        save_plot(results.runs, file)


def _map(results: Results, runs: Sequence[Run], folder: Folder) -> None:
    """The best run of the first ranking on a scene, if there is one."""
    scenes = {run.data.digest: run.data for run in runs if run.data.scene}
    winners = (ranked[0] for ranked in rankings(results.runs).values())
    if best := next((run for run in winners if run.data_digest in scenes), None):
        from dimlab.report.pictures import scene_map

        try:
            with folder.writing("map.png") as file:
                scene_map(best, scenes[best.data_digest]).savefig(file, format="png", dpi=130)
        except DimlabError as error:
            print(f"There is no map.png. {printable(str(error))}", file=sys.stderr)
