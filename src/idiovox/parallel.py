"""Independent jobs on every core, with a progress bar on standard error."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


def threads() -> int:
    """How many threads a library may use here. Workers get their share through OMP_NUM_THREADS."""
    share = os.environ.get("OMP_NUM_THREADS", "")
    return int(share) if share.isdigit() and int(share) > 0 else os.cpu_count() or 1


def run_all(
    function: Callable[..., T],
    arguments: Sequence[tuple[Any, ...]],
    description: str,
    jobs: int | None = None,
) -> list[T]:
    """`function(*each)` in order, in `jobs` processes; by default, one a core."""
    from joblib import Parallel, cpu_count, delayed

    workers = max(1, min(jobs or cpu_count(), len(arguments)))
    # A batch sends a model that its jobs share only once.
    batch = min(1 + len(arguments) // (16 * workers), 32)
    pool = Parallel(workers, return_as="generator", batch_size=batch)
    results = pool(delayed(function)(*each) for each in arguments)
    return list(with_progress(results, description, len(arguments)))


def with_progress(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    quiet = not console.is_terminal
    return track(items, description, total, console=console, transient=True, disable=quiet)
