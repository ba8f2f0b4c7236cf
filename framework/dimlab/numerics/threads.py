"""Independent pieces of one computation, side by side on as many threads as BLAS is allowed."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from dimlab.numerics.rows import Array, blocks

T = TypeVar("T")
R = TypeVar("R")
_lent: ContextVar[tuple[int, ThreadPoolExecutor] | None] = ContextVar("lent", default=None)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    lent = _lent.get()
    return (
        lent[0] if lent else max((int(library.num_threads) for library in _blas().lib_controllers), default=1)
    )


@contextmanager
def quiet_blas() -> Iterator[None]:
    """BLAS on one thread, and its threads lent to `in_threads`.

    Idle BLAS threads spin for a while, so amid many small products they only take the cores from the rest.
    """
    if _lent.get() or (count := thread_count()) == 1:
        yield
        return
    with _blas().limit(limits=1), ThreadPoolExecutor(count) as pool:
        token = _lent.set((count, pool))
        try:
            yield
        finally:
            _lent.reset(token)


def in_threads(work: Callable[[T], R], pieces: Iterable[T]) -> list[R]:
    """`work` must not call a `@shared` function or make a note."""
    pieces = list(pieces)
    with quiet_blas() if len(pieces) > 1 else nullcontext():
        lent = _lent.get()
        return list((lent[1].map if lent and len(pieces) > 1 else map)(work, pieces))


def in_blocks(work: Callable[[slice], object], matrix: Array) -> None:
    """`work` on runs of a matrix's rows that stay in the cache, so that several passes cost about one."""
    parts = list(blocks(len(matrix), matrix.shape[1], cells=2**16))
    shares = thread_count() if matrix.size > 2**21 else 1
    in_threads(lambda first: list(map(work, parts[first::shares])), range(shares))
