"""Hands runs to workers one at a time, so that a crash or a hang has one culprit."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from time import monotonic

from dimlab.plan.resources import Allotment
from dimlab.plan.run import Run
from dimlab.workers.process import Worker, can_fork
from dimlab.workers.tasks import Clock, Step, Task

TICK = 0.25  # seconds between signs of life
WORTH_HELPING = 2.0  # seconds into the work, after which a worker is started just to share a task
STINT = 30.0  # seconds on a task, after which the runs begun are finished before others begin


@dataclass
class _Stint:
    task: Task
    seconds: float = 0.0
    longest: float = 0.0

    @property
    def over(self) -> bool:
        """Turning away loses the shared work, which took at most the longest step: a tenth."""
        return self.seconds > max(STINT, 10 * self.longest)


class Pool:
    """`packed` gives the runs for a worker that starts afresh. With `runs`, they are forked if possible."""

    def __init__(self, share: Allotment, packed: Callable[[], bytes], runs: Sequence[Run] | None) -> None:
        self._share, self._packed, self._runs = share, packed, runs
        self._workers: list[Worker] = []
        self._stints: dict[Worker, _Stint] = {}

    def work(self, queue: deque[Task], clock: Clock, tick: Callable[[], None]) -> Iterator[Step]:
        start = ticked = monotonic()
        steps: list[Step] = []
        while True:
            self._bury(queue)
            pieces = len(queue) + len(self._stints)
            if monotonic() - start > WORTH_HELPING and self._stints:
                pieces += max(len(stint.task.positions) for stint in self._stints.values())
            self._grow(min(self._share.workers, pieces))
            self._assign(queue, clock)
            yield from steps  # only now, so that the workers are busy while these are stored
            if not self._stints:
                return
            answered = wait([worker.line for worker in self._stints], TICK)
            steps = []
            for worker, stint in self._stints.items():
                if worker.line in answered or not worker.alive:
                    steps.append(step := clock.charge(worker.collect(clock)))
                    stint.seconds += step.seconds
                    stint.longest = max(stint.longest, step.seconds)
            if monotonic() - ticked >= TICK:
                ticked = monotonic()
                tick()

    def close(self) -> None:
        self._stints.clear()
        while self._workers:
            self._workers.pop().close()

    def _bury(self, queue: deque[Task]) -> None:
        for worker in [w for w in self._workers if w.position is None and not w.alive]:
            self._workers.remove(worker)
            worker.close()
            if stint := self._stints.pop(worker, None):
                queue.appendleft(stint.task)

    def _grow(self, count: int) -> None:
        if (known := len(self._workers)) < count:
            runs = self._runs if can_fork() else None
            packed = self._packed() if runs is None else None
            for _ in range(known, count):
                self._workers.append(Worker(self._share, runs))
            for worker in self._workers[known:]:
                worker.prepare(packed)

    def _assign(self, queue: deque[Task], clock: Clock) -> None:
        # Those with a task go first, so that none is robbed of the run that it is about to take.
        idle = sorted((w for w in self._workers if w.position is None), key=lambda w: w not in self._stints)
        orders = [(worker, self._next_for(worker, queue, clock)) for worker in idle]
        sharing = min(self._share.workers, len(self._stints) + len(queue))
        for worker, position in orders:
            if position is not None:
                threads = max(1, (self._share.cores or 1) // sharing)
                worker.begin(self._stints[worker].task, position, clock.left(position), threads)

    def _next_for(self, worker: Worker, queue: deque[Task], clock: Clock) -> int | None:
        stint = self._stints.pop(worker, None)
        if stint and stint.over and any(task.batch == stint.task.batch for task in queue):
            _postpone(stint.task, queue)
            stint = None
        while True:
            while stint and stint.task.positions:
                if (position := stint.task.positions.popleft()) not in clock.stopped:
                    self._stints[worker] = stint
                    return position
            if not (task := queue.popleft() if queue else self._steal()):
                return None
            stint = _Stint(task)

    def _steal(self) -> Task | None:
        """The later half of the longest task in progress."""
        task = max((s.task for s in self._stints.values()), key=lambda t: len(t.positions), default=None)
        if not task or not task.positions:
            return None
        return task.of(reversed([task.positions.pop() for _ in range((len(task.positions) + 1) // 2)]))


def _postpone(rest: Task, queue: deque[Task]) -> None:
    """Put the runs of `rest` after the others of their batch, on every split."""
    later, siblings = set(rest.positions), []
    while queue and queue[0].batch == rest.batch:
        siblings.append(queue.popleft())
    first = [task.of(p for p in task.positions if p not in later) for task in siblings]
    last = [task.of(p for p in task.positions if p in later) for task in siblings]
    queue.extendleft(task for task in reversed([*first, rest, *last]) if task.positions)
