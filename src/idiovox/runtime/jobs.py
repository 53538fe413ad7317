"""Independent jobs on every core or on a cluster, with progress on standard error."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from idiovox.cluster import current_cluster
from idiovox.errors import SetupError, memory_errors
from idiovox.runtime.progress import with_progress
from idiovox.runtime.threads import one_blas_thread

T = TypeVar("T")
Arguments = Sequence[tuple[Any, ...]]
Batch = list[tuple[int, tuple[Any, ...]]]  # numbered arguments

MAX_IN_A_BATCH = 32


def run_all(
    function: Callable[..., T],
    arguments: Arguments,
    description: str,
    jobs: int | None = None,
    *,
    on_death: Callable[..., T] | None = None,
) -> list[T]:
    """`function(*each)` in order, in `jobs` processes; by default, one a core.

    A job that kills its worker even when run alone gives `on_death(*each)`, or else an error.
    """
    done = dict(as_done(function, arguments, description, jobs, on_death=on_death))
    return [done[number] for number in range(len(arguments))]


def as_done(
    function: Callable[..., T],
    arguments: Arguments,
    description: str,
    jobs: int | None = None,
    *,
    on_death: Callable[..., T] | None = None,
    share_memory: bool = False,
) -> Iterable[tuple[int, T]]:
    """Each job's number and result, in any order. To share memory, local workers are threads."""
    from joblib import cpu_count
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    cluster = current_cluster()
    workers = cluster.workers if cluster else max(1, min(jobs or cpu_count(), len(arguments)))
    # A batch sends a model that its jobs share only once.
    size = 1 if share_memory else min(1 + len(arguments) // (16 * workers), MAX_IN_A_BATCH)
    waiting = dict(enumerate(arguments))

    def attempt(numbers: list[int], started: list[int]) -> Iterator[tuple[int, T]]:
        def batches() -> Iterator[Batch]:
            for first in range(0, len(numbers), size):
                started.extend(own := numbers[first : first + size])
                yield [(number, arguments[number]) for number in own]

        results: Iterable[list[tuple[int, T]]]
        if cluster:
            results = cluster.run(_run_batch, function, batches())
        elif workers == 1:
            results = ([(n, function(*each))] for batch in batches() for n, each in batch)
        else:
            results = _on_cores(function, batches(), workers, share_memory)
        for batch in results:
            for number, result in batch:
                del waiting[number]
                yield number, result

    def despite_deaths() -> Iterator[tuple[int, T]]:
        while waiting:
            started: list[int] = []
            try:
                yield from attempt(list(waiting), started)
            except TerminatedWorkerError:
                # Any job under way may be to blame, so each gets another try, alone.
                for number in [number for number in started if number in waiting]:
                    try:
                        yield from attempt([number], [])
                    except TerminatedWorkerError as error:
                        if on_death is None:
                            raise SetupError(
                                f"a worker died twice while {description.lower()}, "
                                "perhaps for lack of memory"
                            ) from error
                        yield number, on_death(*waiting.pop(number))

    with one_blas_thread():  # outermost, as threads would undo each other's limits
        yield from with_progress(despite_deaths(), description, len(arguments))


def _run_batch(function: Callable[..., T], batch: Batch) -> list[tuple[int, T]]:
    with memory_errors(), one_blas_thread():  # a library's own error may not survive pickling
        return [(number, function(*each)) for number, each in batch]


def _run_as_caller(
    caller: int, folder: Path, settings: dict[str, str], function: Callable[..., T], batch: Batch
) -> list[tuple[int, T]]:
    """Workers outlive a call, and the caller may have moved or changed a setting since."""
    _end_with(caller)
    os.chdir(folder)
    for name in _settings().keys() - settings.keys():
        del os.environ[name]
    os.environ.update(settings)
    return _run_batch(function, batch)


@cache
def _end_with(parent: int) -> None:
    """A parent that is killed can't stop its workers, which would hold their memory for good."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.getppid() == parent:  # inside another pool, joblib runs the jobs in the caller itself
        threading.Thread(target=watch, daemon=True).start()


def _settings() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith("IDIOVOX_")}


def _on_cores(
    function: Callable[..., T], batches: Iterator[Batch], workers: int, share_memory: bool
) -> Iterable[list[tuple[int, T]]]:
    from joblib import Parallel, delayed

    # loky replaces a worker that has grown, and warns though no job is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    backend = "threading" if share_memory else "loky"
    pool = Parallel(workers, backend, return_as="generator_unordered", batch_size=1)
    as_caller = partial(_run_as_caller, os.getpid(), Path.cwd(), _settings())
    run = _run_batch if share_memory else as_caller
    with _deaf_to_interrupts():
        return pool(delayed(run)(function, batch) for batch in batches)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Workers started here ignore Ctrl-C, and are stopped by us without a traceback each."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
