"""Jobs that report on their worker, or kill it."""

import os
import time
from pathlib import Path

from idiovox.frontend.cache import RecordingCache, cache_folder


def name_or_die(recording):
    """A recording called `poison` always kills its worker, and `once` only the first time."""

    def compute():
        name, mark = recording.path.name, recording.path.with_suffix(".died")
        # If `poison` struck first, `once` would die in its solo retry, and rightly take the blame.
        deadline = time.monotonic() + 5
        while name == "poison" and time.monotonic() < deadline:
            if mark.with_stem("once").exists():
                break
            time.sleep(0.02)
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
    time.sleep(60)
