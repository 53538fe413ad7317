"""Time `identify` among many speakers, from disk, with the recording already analysed.

    python benchmarks/speed_identify.py [SPEAKERS] [FOLDER]

Ten speakers are enrolled from an example, and must come first. The rest are synthetic: another
example's profiles at full size, with their vectors shuffled. FOLDER needs a few gigabytes.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import idiovox
from idiovox.library import Library
from idiovox.library.database import opened, transaction
from idiovox.library.derived import Derived
from idiovox.library.speech import Speech
from idiovox.model.core import shipped_model

TARGET_SECONDS = 5
PLANTED = 10
EXAMPLES = Path(__file__).parent.parent / "examples"


def fill(path: Path, count: int) -> None:
    model, rng = shipped_model(), np.random.default_rng(0)
    for number in range(PLANTED):
        Library(path).enroll(f"anna {number}", EXAMPLES / "anna-1.opus")
    derived, template = Derived(model), model.speaker([idiovox.analyze(EXAMPLES / "beth-1.opus")])
    vectors = {n: p for n, p in template.profiles.items() if p and "direction" in p}
    with opened(path) as db, transaction(db):
        for name in map(str, range(count - PLANTED)):
            row = db.execute("INSERT INTO recordings VALUES (NULL, ?, NULL, '', '', 0, 0)", [name])
            Speech([], [], "none").write(db, row.lastrowid)
            shuffled = {
                system: each | {"direction": np.roll(each["direction"], rng.integers(1 << 20))}
                for system, each in vectors.items()
            }
            derived.write_profile(
                db, name, replace(template, profiles=template.profiles | shuffled)
            )


def drop_from_memory(path: Path) -> None:
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def main(count: str = "10000", folder: str | None = None) -> int:
    test, slowest = EXAMPLES / "anna-2.opus", 0.0
    idiovox.analyze(test)
    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        fill(path := Path(temporary) / "library.sqlite", int(count))
        print(f"{int(count):,} speakers in {path.stat().st_size / 1e9:.2f} GB")
        for is_cold in (True, False) if hasattr(os, "posix_fadvise") else (False,):
            if is_cold:
                drop_from_memory(path)
            wall, cpu = time.perf_counter(), time.process_time()
            found = Library(path).identify(test, top=PLANTED)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{'cold' if is_cold else 'warm'} file: {wall:.2f} s, of which {cpu:.2f} s CPU")
            if not all(each.speaker.startswith("anna") for each in found.candidates):
                sys.exit("the search missed a planted speaker")
            slowest = max(slowest, wall)
    return slowest > TARGET_SECONDS


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
