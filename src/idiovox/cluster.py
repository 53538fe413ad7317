"""Running jobs on a Dask cluster, whose workers see the same files as we do."""

import io
import logging
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from idiovox.errors import SetupError

T = TypeVar("T")
CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@dataclass(frozen=True)
class Cluster:
    """joblib's Dask back end scatters arguments, which are then lost with a worker. Here all that
    a job needs stays with the scheduler, which can hand it to another."""

    address: str
    client: Any

    @property
    def workers(self) -> int:
        return max(1, sum(self.client.nthreads().values()))

    def run(self, function: Callable[..., T], shared: object, jobs: Iterator[Any]) -> Iterator[T]:
        """`function(shared, job)` in any order. A job that kills workers raises as in joblib."""
        from distributed import KilledWorker, as_completed
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        def submit(*call: Any) -> Any:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                return self.client.submit(*call, pure=False)

        common, running = submit(pickle.loads, _packed(shared)), as_completed(loop=self.client.loop)
        death = None
        while True:
            # After a death the jobs under way end first, or they could kill one that is retried.
            for job in islice(jobs, 0 if death else max(0, 2 * self.workers - running.count())):
                running.add(submit(_call, function, common, _packed(job)))
            if running.is_empty():
                break
            try:
                yield next(running).result()
            except KilledWorker as error:
                death = error
            except CancelledError as error:
                raise SetupError(f"{self.address}: the cluster dropped our jobs") from error
        if death:
            raise TerminatedWorkerError(str(death)) from death


_CURRENT: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def current_cluster() -> Cluster | None:
    return _CURRENT.get()


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Run the batches inside on the Dask scheduler at this address.

    Parameters
    ----------
    address
        Such as `"tcp://head:8786"`. Its workers must see the same files. None changes nothing.

    Raises
    ------
    SetupError
        If Dask is not installed, no scheduler answers in 10 s, or it has no worker within 60 s.

    Examples
    --------
    >>> with on_cluster("tcp://head:8786"):
    ...     model = idiovox.train("corpus.csv")
    """
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise SetupError(
            "a cluster needs Dask: install idiovox with its `cluster` extra"
        ) from error
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"{address}: no Dask scheduler answers there") from error
    with client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError as error:
            raise SetupError(f"{address}: the cluster has no workers") from error
        token = _CURRENT.set(Cluster(address, client))
        try:
            yield
        finally:
            _CURRENT.reset(token)


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A worker has a working directory of its own."""
        return (Path, (str(value.absolute()),)) if isinstance(value, Path) else NotImplemented


def _packed(value: object) -> bytes:
    buffer = io.BytesIO()
    _Packer(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    return buffer.getvalue()


def _call(function: Callable[..., T], shared: object, job: bytes) -> T:
    return function(shared, pickle.loads(job))
