"""Jobs over many recordings, in which a bad file costs only its own result."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from idiovox.cluster import current_cluster
from idiovox.errors import InputError, memory_errors
from idiovox.recording import Recording
from idiovox.runtime.cache import NotCachedError, cached_only, require_computing_allowed
from idiovox.runtime.jobs import run_all
from idiovox.runtime.threads import in_threads, one_blas_thread

T = TypeVar("T")
OnError = Callable[[InputError], None] | None
"""Is told of each bad file, which is then left out. With None, the first one raises."""

WORKERS_PAY_AFTER = 3.0  # seconds of work; each must first import and load what we have


def run_batch(
    function: Callable[..., T],
    arguments: Sequence[tuple[object, ...]],
    description: str,
    jobs: int | None,
    on_error: OnError,
) -> list[T | None]:
    """Like `run_all`, but bad input, or input that kills its worker, costs only its own result."""
    attempt = partial(_attempt, function)
    results = [] if current_cluster() else _while_quick(attempt, arguments)
    if len(results) < len(arguments):
        del results[max(len(arguments) - 2, 0) :]  # a lone job would get no worker to die for it
        rest = arguments[len(results) :]
        results += run_all(attempt, rest, description, jobs, on_death=_blame)
    for error in {str(each): each for each in results if isinstance(each, InputError)}.values():
        if on_error is None:
            raise error
        on_error(error)
    return [None if isinstance(result, InputError) else result for result in results]


def run_few(function: Callable[..., T], arguments: Sequence[tuple[object, ...]]) -> list[T]:
    """`function(*each)` in this process: in turn while the cache serves, and then side by side."""
    results = []
    with suppress(NotCachedError), cached_only():
        for each in arguments:
            results.append(function(*each))
    if rest := arguments[len(results) :]:
        require_computing_allowed()
        results += in_threads(lambda each: function(*each), rest)
    return results


def _while_quick(function: Callable[..., T], arguments: Sequence[tuple[object, ...]]) -> list[T]:
    """The first results, for as long as they come from the cache and the rest look quick too."""
    results, costs = [], []
    with suppress(NotCachedError), cached_only(), one_blas_thread():
        for each in arguments:
            start = time.process_time()
            results.append(function(*each))
            costs.append(time.process_time() - start)
            later = costs[1:]  # the first pays for imports
            if later and sum(later) / len(later) * len(arguments) > WORKERS_PAY_AFTER:
                break
    return results


def _blame(*arguments: object) -> InputError:
    return InputError(f"{_names(arguments)}: it killed its worker, perhaps for lack of memory")


def _attempt(function: Callable[..., T], *arguments: object) -> T | InputError:
    try:
        with memory_errors():
            return function(*arguments)
    except InputError as error:
        return error
    except MemoryError:
        return InputError(f"{_names(arguments)}: ran out of memory; try fewer --jobs, or split it")


def _names(arguments: Sequence[object]) -> str:
    given = (item for each in arguments for item in (each if isinstance(each, list) else [each]))
    return " + ".join(item.name for item in given if isinstance(item, Recording)) or "a recording"
