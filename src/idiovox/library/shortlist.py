"""A first pass over every speaker, with compact copies of the vector systems' profiles."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from idiovox.backend.guards.copies import CopyGuard
from idiovox.library.questioned import Questioned
from idiovox.model.core import Model
from idiovox.model.speaker import Speaker

BLOCK = 128  # speakers in memory at a time
NO_PHRASES = np.zeros(0, np.uint32)
T = TypeVar("T")


def sketch(speaker: Speaker) -> tuple[str, bytes]:
    """A layout, and a record in it of each profile with a `direction`, held to 8 bits."""
    arrays = {"quality": speaker.quality}
    for system, profile in speaker.profiles.items():
        if profile and "direction" in profile:
            step = np.abs(profile["direction"]).max(keepdims=True) / 127 + np.float32(1e-30)
            compact = {"direction": np.rint(profile["direction"] / step).astype("i1"), "step": step}
            arrays |= {f"{system}/{name}": each for name, each in (profile | compact).items()}
    layout = [(name, each.dtype.str, each.shape) for name, each in arrays.items()]
    return json.dumps(layout), b"".join(each.tobytes() for each in arrays.values())


def from_sketches(layout: str, records: Sequence[bytes], systems: Iterable[str]) -> list[Speaker]:
    """Speakers for whom only the vector systems answer."""
    fields = [(name, kind, tuple(shape)) for name, kind, shape in json.loads(layout)]
    table = np.frombuffer(b"".join(records), fields)
    columns: dict[str, dict[str, np.ndarray]] = {system: {} for system in systems}
    for name, *_ in fields[1:]:
        system, _, part = name.rpartition("/")
        columns[system][part] = table[name]
    for parts in filter(None, columns.values()):
        parts["direction"] = parts["direction"] * parts.pop("step")
    return [
        Speaker(
            {
                system: {name: column[row] for name, column in parts.items()} or None
                for system, parts in columns.items()
            },
            quality,
            NO_PHRASES,
            NO_PHRASES,
        )
        for row, quality in enumerate(table["quality"])
    ]


def sketched(rows: Iterable[tuple[str, str, bytes]], model: Model) -> Iterator[tuple[str, Speaker]]:
    """Turn rows of name, layout and record into speakers, a block at a time."""
    for block in blocks(rows):
        for layout in dict.fromkeys(row[1] for row in block):
            names, _, records = zip(*(row for row in block if row[1] == layout), strict=True)
            yield from zip(names, from_sketches(layout, records, model.systems), strict=True)


def ranked(model: Model, speakers: Iterable[tuple[str, Speaker]], test: Questioned) -> list[str]:
    """Names by their overall ratio, best first, after those of whom `test` is a copy.

    Those that the bound ties go by the unbounded ratio. A sketch holds no fingerprint, so it gives
    a copy the high ratio that keeps it on a shortlist.
    """
    order: list[tuple[bool, float, float, str]] = []
    for block in blocks(speakers):
        names, known = zip(*block, strict=True)
        faced = [test.facing(each).speaker for each in known]
        tests = list(dict.fromkeys(faced))
        columns = [len(known) + tests.index(each) for each in faced]
        pairs = np.column_stack([np.arange(len(known)), columns])
        weighing = model.weigh_trials([*known, *tests], pairs)
        unbounded = model.log_ratios(weighing.trials, cautious=False)["overall"]
        keys = np.nan_to_num([-weighing.llrs["overall"], -unbounded], nan=np.inf).tolist()
        is_no_copy = weighing.causes != CopyGuard.label
        order += zip(is_no_copy.tolist(), *keys, names, strict=True)
    return [name for *_, name in sorted(order)]


def blocks(items: Iterable[T]) -> Iterator[list[T]]:
    """The items, `BLOCK` at a time."""
    rest = iter(items)
    while block := list(islice(rest, BLOCK)):
        yield block
