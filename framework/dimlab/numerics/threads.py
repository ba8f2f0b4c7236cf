"""Independent pieces of one computation, side by side on as many threads as BLAS is allowed."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from dimlab.numerics.rows import Array, blocks

T = TypeVar("T")
R = TypeVar("R")
_lent: ContextVar[int] = ContextVar("lent", default=0)


@cache
def _blas() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, as a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(os.cpu_count())


def thread_count() -> int:
    return _lent.get() or max((int(library.num_threads) for library in _blas()), default=1)


@contextmanager
def quiet_blas() -> Iterator[None]:
    """BLAS on one thread, and its threads lent to `in_threads`.

    Idle BLAS threads spin for a while, so amid many small products they only take the cores from the rest.
    """
    threaded = [] if _lent.get() else [(lib, count) for lib in _blas() if (count := lib.num_threads) > 1]
    if not threaded:
        yield
        return
    token = _lent.set(max(count for _, count in threaded))
    try:
        for library, _ in threaded:
            library.set_num_threads(1)
        yield
    finally:
        for library, count in threaded:
            library.set_num_threads(count)
        _lent.reset(token)


def in_threads(work: Callable[[T], R], pieces: Iterable[T]) -> list[R]:
    """`work` must not call a `@shared` function or make a note."""
    waiting = deque(enumerate(pieces))
    if len(waiting) < 2 or (count := min(thread_count(), len(waiting))) == 1:
        return [work(piece) for _, piece in waiting]
    results: list[Any] = [None] * len(waiting)

    def serve() -> None:
        try:
            while True:
                try:
                    index, piece = waiting.popleft()
                except IndexError:
                    return
                results[index] = work(piece)
        finally:
            waiting.clear()  # after an error or Ctrl-C, the others stop too

    with quiet_blas():
        helpers = [_pool(os.getpid()).submit(copy_context().run, serve) for _ in range(count - 1)]
        try:
            serve()  # the caller works too, so nothing waits for a thread to wake
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
    for helper in started:
        helper.result()
    return results


def in_blocks(work: Callable[[slice], R], matrix: Array) -> list[R]:
    """`work` on runs of a matrix's rows that stay in the cache, so that several passes cost about one."""
    parts = blocks(len(matrix), matrix.shape[1], cells=2**16, least=1)
    return in_threads(work, parts) if matrix.size > 2**19 else list(map(work, parts))
