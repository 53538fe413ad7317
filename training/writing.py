"""Writes planned copies. A file that exists is complete, so an interrupted run can go on."""

import csv
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import soundfile

from idiovox.augmentation.effects import normalised
from idiovox.augmentation.seeds import Random, seeded
from idiovox.formats.audio.reading import read_audio
from idiovox.recording import SAMPLE_RATE
from idiovox.runtime.jobs import run_all
from training.excerpts import Excerpt
from training.sounds import Sounds

Row = dict[str, str]
Distortion = Callable[[np.ndarray, Random, Sounds], np.ndarray]


class Cut(Protocol):
    """The speech that a copy takes from a recording."""

    @property
    def source(self) -> Path: ...

    def cut(self, samples: np.ndarray) -> tuple[np.ndarray, str]:
        """The samples that it keeps of the source's, and their words."""


@dataclass(frozen=True)
class Copy:
    """Copies with one seed pass through one and the same channel."""

    row: Row  # of the manifest; `path` and `transcript` say where to write
    speech: Cut
    distortion: Distortion
    seed: str

    @property
    def path(self) -> Path:
        return Path(self.row["path"])


def unchanged(samples: np.ndarray, *_: object) -> np.ndarray:
    return samples


def write_copies(copies: Sequence[Copy], sounds: Sounds) -> None:
    """Decoding costs as much as distorting, so each source is read once for all of its copies."""
    by_source = defaultdict(list)
    for copy in copies:
        if not copy.path.exists():
            by_source[copy.speech.source].append(copy)
    run_all(_write_from, [(*each, sounds) for each in by_source.items()], "Distorting copies")


def write_copy(
    source: Path, target: Path, distortion: Distortion, seed: str, sounds: Sounds
) -> None:
    """A copy of a whole recording, without a transcript."""
    if not target.exists():
        row = {"path": str(target), "transcript": "none"}
        _write_from(source, [Copy(row, Excerpt(source), distortion, seed)], sounds)


def _write_from(source: Path, copies: Sequence[Copy], sounds: Sounds) -> None:
    whole = read_audio(source)[:, 0]
    for copy in copies:
        samples, text = copy.speech.cut(whole)
        samples = copy.distortion(samples, seeded(copy.seed), sounds)
        if not np.isfinite(samples).all() or not samples.any():
            raise ValueError(f"{copy.path}: the distortion left no sound")
        copy.path.parent.mkdir(parents=True, exist_ok=True)
        if copy.row["transcript"] != "none":
            Path(copy.row["transcript"]).write_text(text + "\n")
        unfinished = copy.path.with_suffix(".partial")
        soundfile.write(unfinished, normalised(samples), SAMPLE_RATE, "PCM_16", format="WAV")
        unfinished.replace(copy.path)


def read_rows(manifest: Path) -> list[Row]:
    """A manifest's rows, with absolute paths."""
    with manifest.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {"path": str((manifest.parent / row["path"]).resolve())} for row in rows]


def write_rows(manifest: Path, rows: Sequence[Row]) -> None:
    """In one step, since another process may be reading it."""
    unfinished = manifest.with_suffix(".partial")
    with unfinished.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    unfinished.replace(manifest)
