"""Independent pieces of one computation, side by side on as many threads as BLAS is allowed."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from dimlab.numerics.rows import Array, blocks

T = TypeVar("T")
R = TypeVar("R")


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    return max((int(library.num_threads) for library in _blas().lib_controllers), default=1)


def in_threads(work: Callable[[T], R], pieces: Iterable[T]) -> list[R]:
    """`work` must not call a `@shared` function or make a note."""
    pieces = list(pieces)
    if len(pieces) < 2 or (count := thread_count()) < 2:
        return list(map(work, pieces))
    with _blas().limit(limits=1), ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, pieces))


def in_blocks(work: Callable[[slice], object], matrix: Array) -> None:
    """`work` on runs of a matrix's rows that stay in the cache, so that several passes cost about one."""
    parts = list(blocks(len(matrix), matrix.shape[1], cells=2**16))
    shares = thread_count() if matrix.size > 2**21 else 1
    in_threads(lambda first: list(map(work, parts[first::shares])), range(shares))
