"""Threads for one or two recordings, which would be done before a worker process had started.

The networks, NumPy and numba all release the interpreter's lock.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

T = TypeVar("T")
Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

MAX_THREADS = 8  # for one list, as each holds a network's working memory
# One for each `in_threads` that this thread works for; it is set once no result is wanted.
_ABANDONED: ContextVar[tuple[threading.Event, ...]] = ContextVar("abandoned", default=())


def threads() -> int:
    """How many threads a library may use here. Workers get their share through OMP_NUM_THREADS."""
    from joblib import cpu_count  # unlike os.cpu_count, it heeds affinity and a container's quota

    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdigit() and int(share) > 0 else cpu_count()


def in_threads(function: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    """`function(item)` for each, in order, and the first error in that order.

    After an error or Ctrl-C no further item starts, at any depth of such calls.
    """
    if (count := min(threads(), len(items), MAX_THREADS)) < 2:
        return in_turn(function, items)
    abandoned, context = threading.Event(), copy_context()
    context.run(_ABANDONED.set, (*_ABANDONED.get(), abandoned))
    with one_blas_thread(), ThreadPoolExecutor(count) as pool:
        try:
            futures = [
                pool.submit(context.copy().run, _unless_abandoned, function, item) for item in items
            ]
            return [future.result() for future in futures]
        finally:
            abandoned.set()


def in_turn(function: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    """The same in this thread alone."""
    return [_unless_abandoned(function, item) for item in items]


def _unless_abandoned(function: Callable[[Item], T], item: Item) -> T:
    if any(event.is_set() for event in _ABANDONED.get()):
        raise CancelledError
    return function(item)


def loaded_once(maxsize: int) -> Callable[[Function], Function]:
    """`lru_cache`, but a second thread waits for the first, and doesn't load its own copy."""

    def decorate(load: Function) -> Function:
        cached, lock = lru_cache(maxsize)(load), threading.Lock()

        @wraps(load)
        def locked(*arguments: Any, **options: Any) -> Any:
            with lock:
                return cached(*arguments, **options)

        return cast(Function, locked)

    return decorate


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently with more, and results must not depend on the cores or the jobs."""
    if _ABANDONED.get():
        # `in_threads` holds the limit. To list the libraries while another thread loads one could
        # deadlock.
        yield
        return
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"):
        yield


@lru_cache(maxsize=1)
def _thread_pools(imported_modules: int) -> Any:
    """Finding the libraries is slow, and only an import can bring another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
