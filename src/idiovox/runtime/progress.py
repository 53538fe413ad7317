"""Progress on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 30.0  # of progress, in a log


def with_progress(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    """A bar on a terminal; elsewhere, a plain line now and then."""
    if not sys.stderr.isatty():
        return _with_lines(items, description, total)

    from rich.console import Console
    from rich.progress import track

    return track(items, description, total, console=Console(stderr=True), transient=True)


def _with_lines(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    last = time.monotonic()
    for count, item in enumerate(items, 1):
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            print(f"{description}: {count:,} of {total:,}", file=sys.stderr, flush=True)
            last = time.monotonic()
        yield item
