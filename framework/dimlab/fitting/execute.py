"""Working through a plan, in this process or, when that pays, on all the cores."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from time import perf_counter

import joblib
from threadpoolctl import threadpool_limits

from dimlab.fitting.outcomes import conclude
from dimlab.fitting.scoring import Outcome, score_split
from dimlab.plan.batches import Plan
from dimlab.plan.resources import Resources
from dimlab.plan.run import Run
from dimlab.registry.catalogue import LocalPlugins, sources_in
from dimlab.scores.result import RunResult
from dimlab.splits.split import Split

WORTH_STARTING_WORKERS = 6.0  # seconds of work left; a worker takes about two to import its libraries
SMALL_SPLIT = 1000  # below this many training rows, threads cost more than they gain


@dataclass(frozen=True)
class _Task:
    positions: Sequence[int]
    split: Split
    index: int
    n_splits: int


def execute(
    plan: Plan, *, resources: Resources, advance: Callable[[int], None] = lambda steps: None
) -> Iterator[tuple[int, RunResult]]:
    """Each run's position in the plan and its result, as runs finish."""
    pending: dict[int, dict[int, Outcome]] = defaultdict(dict)
    for task, outcomes in _outcomes(plan, joblib.effective_n_jobs(resources.n_jobs or -1)):
        advance(len(outcomes))
        for position, outcome in zip(task.positions, outcomes, strict=True):
            pending[position][task.index] = outcome
            if len(pending[position]) == task.n_splits:
                by_split = pending.pop(position)
                run = plan.runs[position]
                yield position, _with_sources(conclude(run, [by_split[i] for i in range(task.n_splits)]), run)


def _with_sources(result: RunResult, run: Run) -> RunResult:
    """Note the code behind each component now, as whoever reads the result may lack its plugins."""
    sources = sources_in(run.config, *(pipeline.chosen for pipeline in run.pipelines))
    return replace(result, config=result.config | {"sources": {k: asdict(s) for k, s in sources.items()}})


def _outcomes(plan: Plan, workers: int) -> Iterator[tuple[_Task, list[Outcome]]]:
    tasks = deque(
        _Task(batch.positions, split, index, len(batch.splits))
        for batch in plan.batches
        for index, split in enumerate(batch.splits)
    )
    small = all(len(task.split.train) < SMALL_SPLIT for task in tasks)
    spent, done = 0.0, 0
    with threadpool_limits(1 if small else None):
        while tasks:
            if min(workers, len(tasks)) > 1 and done and spent / done * len(tasks) > WORTH_STARTING_WORKERS:
                break
            start, task = perf_counter(), tasks.popleft()
            finished = _work(task, [plan.runs[position] for position in task.positions])
            spent, done = spent + perf_counter() - start, done + 1
            yield finished
    if tasks:
        yield from joblib.Parallel(min(workers, len(tasks)), return_as="generator_unordered")(
            joblib.delayed(_work_elsewhere)(
                LocalPlugins(), task, [plan.runs[position] for position in task.positions]
            )
            for task in tasks
        )


def _work_elsewhere(plugins: LocalPlugins, task: _Task, runs: Sequence[Run]) -> tuple[_Task, list[Outcome]]:
    """The plugins come first, so that the runs' classes exist by the time that those are unpickled."""
    return _work(task, runs)


def _work(task: _Task, runs: Sequence[Run]) -> tuple[_Task, list[Outcome]]:
    return task, list(score_split(runs, task.split, task.index))
