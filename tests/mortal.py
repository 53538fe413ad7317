"""Jobs that report on their worker, or kill it."""

import os
import time
from pathlib import Path

from idiovox.recording import Recording
from idiovox.runtime.batches import run_batch
from idiovox.runtime.cache import RecordingCache, cache_folder


def check_only_poison_is_lost(killer, folder):
    """One killer a run: with two, which of them strikes first would decide the outcome."""
    names, errors = ["a", "b", killer, "c", "d", "e"], []
    work = [(Recording(folder / name),) for name in names]
    found = run_batch(name_or_die, work, "Analysing", 2, errors.append)
    assert (folder / f"{killer}.died").exists()
    assert found == [None if name == "poison" else name for name in names]
    blamed = [str(error).partition(": ")[0] for error in errors]
    assert blamed == [str(folder / name) for name in names if name == "poison"]


def name_or_die(recording):
    """A recording called `poison` always kills its worker, and `once` only the first time."""

    def compute():
        name, mark = recording.path.name, recording.path.with_suffix(".died")
        if name == "poison" or (name == "once" and not mark.exists()):
            mark.touch()
            os._exit(1)
        return {}

    RecordingCache(cache_folder() / recording.path.name).get("stage", recording.path, compute)
    return recording.path.name


def worker_id(number):
    RecordingCache(cache_folder() / f"{number:064x}").get("stage", number, dict)
    return os.getpid()


def wait(mark):
    Path(mark).write_text(str(os.getpid()))
    time.sleep(600)
