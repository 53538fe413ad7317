"""Train the aligner on clean readings and their distorted copies, which share one set of labels."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from idiovox.formats.audio import read_audio
from idiovox.frontend.spectrum import levelled, spectrum_and_energy, without_channel
from idiovox.parallel import run_all
from idiovox.recording import Span
from training.copies import Row, read_rows
from training.labels import label_recording

STEPS = 10_000


def train_aligner(data: Path, copies: Sequence[Row], folder: Path, steps: int = STEPS) -> bytes:
    from training.network import train_network  # keeps torch out of the workers

    readers = read_rows(data / "librispeech/all.csv")
    spans: dict[str, list[Span]] = defaultdict(list)
    with (data / "librispeech/utterances.csv").open(newline="") as file:
        for line in csv.DictReader(file):
            spans[line["id"]].append((float(line["start"]), float(line["end"])))
    folder.mkdir(parents=True, exist_ok=True)
    jobs = [(Path(row["path"]), spans[row["id"]], folder / f"{row['id']}.npy") for row in readers]
    labels = {
        str(job[0]): found
        for job, found in zip(jobs, run_all(_labels, jobs, "Labelling"), strict=True)
    }

    sources = {path: path for path in labels}
    sources |= {r["path"]: r["source"] for r in copies if r["source"] in labels and not r["use"]}
    spectra = run_all(_spectrum, [(Path(path),) for path in sources], "Reading")
    return train_network(list(zip(spectra, map(labels.get, sources.values()), strict=True)), steps)


def _labels(audio: Path, spans: list[Span], saved: Path) -> np.ndarray:
    if not saved.exists():
        lines = audio.with_suffix(".txt").read_text().splitlines()
        np.save(saved, label_recording(read_audio(audio)[:, 0], lines, spans))
    return np.load(saved)


def _spectrum(audio: Path) -> np.ndarray:
    spectrum, _ = spectrum_and_energy(levelled(read_audio(audio)[:, 0]))
    return without_channel(spectrum).astype(np.float16)
