"""Corpora as training sides: analysed on every core, with bad files set aside."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from idiovox.cluster import current_cluster
from idiovox.errors import InputError
from idiovox.formats.fields import listed
from idiovox.frontend.cache import NotCachedError, cached_only
from idiovox.frontend.pipeline import FrontEnd
from idiovox.parallel import one_blas_thread, run_all
from idiovox.recording import Entry, Recording
from idiovox.systems.base import Side

T = TypeVar("T")
OnError = Callable[[InputError], None] | None
"""Is told of each bad file, which is then left out. With None, the first one raises."""

WORKERS_PAY_AFTER = 3.0  # seconds of work; each must first import and load what we have


class Pool(NamedTuple):
    """Sides of one kind: with audio, or transcripts alone."""

    training: list[Side]
    calibration_only: list[Side]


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
    given = (item for each in arguments for item in (each if isinstance(each, list) else [each]))
    names = " + ".join(item.name for item in given if isinstance(item, Recording))
    return InputError(f"{names or 'a recording'}: it killed its worker, perhaps for lack of memory")


def _attempt(function: Callable[..., T], *arguments: object) -> T | InputError:
    try:
        return function(*arguments)
    except InputError as error:
        return error


def require_labels(entries: Sequence[Entry], corpus: object) -> None:
    for label in ("speaker", "session"):
        if missing := [entry.id for entry in entries if getattr(entry, label) is None]:
            raise InputError(
                f"{corpus}: each recording needs a {label}; {listed(missing)} lack one. "
                f"Give a manifest a `{label}` column, or use folders as SPEAKER/SESSION/FILE"
            )


def load_sides(
    entries: Sequence[Entry], front_end: FrontEnd, jobs: int | None = None, on_error: OnError = None
) -> tuple[Pool, Pool]:
    """The sides with speech, and those with words alone. Unlabelled entries count as strangers."""
    recordings = [(front_end, entry.recording) for entry in entries]
    sizes = run_batch(_size, recordings, "Analysing", jobs, on_error)
    spoken, written = Pool([], []), Pool([], [])
    for entry, size in zip(entries, sizes, strict=True):
        if size is not None and any(size):
            labels = entry.speaker or entry.id, entry.session or entry.id
            load = partial(front_end.analyse, entry.recording)
            setting = entry.condition, entry.channel_label, entry.extra.get("group") or None
            side = Side(load, *labels, *size, entry.sex, *setting)
            pool = spoken if side.speech_seconds else written
            set_apart = entry.extra.get("use", "").lower() == "calibration"
            (pool.calibration_only if set_apart else pool.training).append(side)
    return spoken, written


def _size(front_end: FrontEnd, recording: Recording) -> tuple[float, int]:
    analysis = front_end.analyse(recording)
    return analysis.speech_seconds, len(analysis.words)
