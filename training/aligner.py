"""Train the aligner on clean readings and their distorted copies, which take their labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from idiovox.analysis import FRAME_RATE
from idiovox.formats.audio.reading import read_audio
from idiovox.frontend.acoustic.spectrum import levelled, spectrum_and_energy, without_channel
from idiovox.recording import Span
from idiovox.runtime.jobs import run_all
from training.augmentation import SEVERE, Row, read_rows
from training.excerpts import line_spans
from training.labels import label_recording

STEPS_A_RECORDING = 24


def train_aligner(data: Path, copies: Sequence[Row], folder: Path, name: str = "all") -> bytes:
    """Learn from one list of readers. Each recording is heard as often in any list."""
    from training.network import train_network  # keeps torch out of the workers

    readers = read_rows(data / f"librispeech/{name}.csv")
    spans = line_spans(data)
    folder.mkdir(parents=True, exist_ok=True)
    jobs = [(Path(row["path"]), spans[row["id"]], folder / f"{row['id']}.npy") for row in readers]
    labels = {
        str(job[0]): found
        for job, found in zip(jobs, run_all(_labels, jobs, "Labelling"), strict=True)
    }

    truths = dict(labels)  # for each file, the labels from its first frame on
    for row in copies:
        if row["condition"] in SEVERE and not row["use"] and row["source"] in labels:
            first = round(float(row["source_start"]) * FRAME_RATE)
            truths[row["path"]] = labels[row["source"]][first:]
    spectra = run_all(_spectrum, [(Path(path),) for path in truths], "Reading")
    examples = [
        (spectrum, truth[: len(spectrum)])
        for spectrum, truth in zip(spectra, truths.values(), strict=True)
    ]
    return train_network(examples, STEPS_A_RECORDING * len(readers))


def _labels(audio: Path, spans: list[Span], saved: Path) -> np.ndarray:
    if not saved.exists():
        lines = audio.with_suffix(".txt").read_text().splitlines()
        np.save(saved, label_recording(read_audio(audio)[:, 0], lines, spans))
    return np.load(saved)


def _spectrum(audio: Path) -> np.ndarray:
    spectrum, _ = spectrum_and_energy(levelled(read_audio(audio)[:, 0]))
    return without_channel(spectrum).astype(np.float16)
