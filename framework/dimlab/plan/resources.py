"""What a sweep may use: cores, time, memory and other machines. None of it changes a score."""

from dataclasses import dataclass

from dimlab.numerics.memory import memory_budget
from dimlab.plan.batches import Plan


@dataclass(frozen=True)
class Resources:
    n_jobs: int | None = None  # None or -1: all the cores
    timeout: float | None = None  # seconds for a run, over all its splits
    memory: int | str | None = None  # bytes, or text such as "4GB"
    cluster: str | None = None  # the address of a Dask scheduler
    isolate: bool = False  # the command's way: no numerics in this process, and workers may be forked


def peak_memory(plan: Plan, resources: Resources) -> int:
    return memory_budget()
