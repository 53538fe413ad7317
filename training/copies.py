"""Distorted copies of a corpus, with the timing and the labels of the originals."""

import csv
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from idiovox.formats.audio.reading import read_audio
from idiovox.recording import SAMPLE_RATE
from idiovox.runtime.jobs import run_all
from training import channels, disguises
from training.oddities import ODDITIES

SHARED_CHANNELS = 6  # for each sex
Row = dict[str, str]
Distortion = Callable[[np.ndarray, np.random.Generator, Sequence[Path]], np.ndarray]


def _warp(samples: np.ndarray, rng: np.random.Generator, voices: Sequence[Path]) -> np.ndarray:
    if rng.random() < 0.25:
        samples = channels.room(samples, rng, voices, mild=True)
    return disguises.warp(samples, rng)


def _shift(samples: np.ndarray, rng: np.random.Generator, voices: Sequence[Path]) -> np.ndarray:
    samples = disguises.shift(samples, rng.uniform(-5, 5), np.exp(rng.uniform(-0.2, 0.2)))
    return channels.room(samples, rng, voices, mild=True) if rng.random() < 0.25 else samples


def _odd(kind: str, samples: np.ndarray, *_: object) -> np.ndarray:
    return ODDITIES[kind](samples)


DISTORTIONS: dict[str, Distortion] = {
    "telephone": channels.telephone,
    "room": channels.room,
    "warp": _warp,
    "shift": _shift,
    "file": channels.saved,
}
SEVERE = ("telephone", "room", "warp", "shift")


def write_copy(
    source: Path, target: Path, distortion: Distortion, seed: str, voices: Sequence[Path]
) -> None:
    """Copies with one seed pass through one and the same channel. `voices` make up crowd noise."""
    if target.exists():
        return
    rng = np.random.default_rng(zlib.crc32(seed.encode()))
    samples = distortion(read_audio(source)[:, 0], rng, voices)
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_suffix(".partial")
    soundfile.write(unfinished, channels.normalised(samples), SAMPLE_RATE, format="WAV")
    unfinished.rename(target)


def read_rows(manifest: Path) -> list[Row]:
    """A manifest's rows, with absolute paths."""
    with manifest.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {"path": str((manifest.parent / row["path"]).resolve())} for row in rows]


def plan_copies(readers: Sequence[Row], clips: Sequence[Row], folder: Path) -> list[Row]:
    """Manifest rows for the clips, and for distorted copies of them and of each reading session."""
    odd = list(ODDITIES)

    def draw(*words: str) -> int:
        return zlib.crc32(" ".join(words).encode()) >> 8

    def row_for(row: Row, **changes: str) -> Row:
        labels = {name: row[name] for name in ("id", "path", "speaker", "session", "sex")}
        blank = dict.fromkeys(("condition", "device", "use"), "")
        return labels | blank | {"transcript": "none", "source": row["path"]} | changes

    def copy_of(row: Row, kind: str, name: str, **changes: str) -> Row:
        copy = f"{row['id']}-{name}"
        return row_for(row, id=copy, path=str(folder / f"{copy}.wav"), condition=kind, **changes)

    rows = []
    for row in readers:
        if row["id"] != f"{row['speaker']}-{row['session']}":
            # Later parts of a chapter teach the systems what the phone loop does to clean speech.
            rows += [row_for(row, id=f"{row['id']}-wordless")] if row["id"].endswith("-2") else []
            continue
        text = str(Path(row["path"]).with_suffix(".txt"))
        for kind in DISTORTIONS:
            wordless = draw(row["id"], kind) % 5 == 0
            rows.append(copy_of(row, kind, kind, transcript="none" if wordless else text))
        # Several readers share each of these channels, which only the calibration gets to see.
        number = draw(row["speaker"]) % SHARED_CHANNELS
        device = f"shared-{row['sex']}{number}"
        kind = SEVERE[number % len(SEVERE)]
        rows.append(copy_of(row, kind, "shared", transcript=text, device=device, use="calibration"))
        kind = odd[draw(row["speaker"], "odd") % SHARED_CHANNELS * 2 + (row["sex"] == "f")]
        rows.append(copy_of(row, kind, "odd", transcript=text, device=kind, use="calibration"))
    for row in clips:
        kind = SEVERE[draw(row["id"]) % len(SEVERE)]
        rows += [row_for(row), copy_of(row, kind, kind)]
    return rows


def make_copies(data: Path, folder: Path) -> list[Row]:
    """Write the copies of the corpora under `data` that aren't in `folder` yet."""
    clips = read_rows(data / "librispeech-clips/all.csv")
    rows = plan_copies(read_rows(data / "librispeech/all.csv"), clips, folder.resolve())
    voices = [Path(row["path"]) for row in clips]
    jobs = [
        (
            Path(row["source"]),
            Path(row["path"]),
            DISTORTIONS.get(kind) or partial(_odd, kind),
            row["device"] or row["id"],
            voices,
        )
        for row in rows
        if (kind := row["condition"])
    ]
    run_all(write_copy, jobs, "Distorting copies")
    return rows
