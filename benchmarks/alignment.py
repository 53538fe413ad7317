"""How many words the aligner finds, whether in their own line, and how distortion moves them."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from benchmarks.conditions import evaluation_entries
from idiovox.formats.corpora.reading import read_corpus
from idiovox.frontend.pipeline import FrontEnd
from idiovox.recording import Recording
from idiovox.runtime.jobs import run_all

TOLERANCE = 0.05  # seconds


def word_times(front_end: FrontEnd, recording: Recording, words: Sequence[str]) -> np.ndarray:
    """(words, 2) in seconds, and NaN for a word that was not aligned."""
    analysis = front_end.analyse(recording)
    found, times = analysis.seconds(analysis.word_bounds), np.full((len(words), 2), np.nan)
    matcher = SequenceMatcher(None, words, analysis.words.tolist(), autojunk=False)
    for ours, theirs, count in matcher.get_matching_blocks():
        times[ours : ours + count] = found[theirs : theirs + count]
    return times


def report(front_end: FrontEnd, data: Path, work: Path, conditions: Sequence[str]) -> None:
    entries = read_corpus(data / "librispeech/all.csv")
    line_spans = defaultdict(list)
    with (data / "librispeech/utterances.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            line_spans[row["id"]].append((float(row["start"]), float(row["end"])))
    words, spans = {}, []
    for entry in entries:
        lines = Path(entry.recording.name).with_suffix(".txt").read_text().splitlines()
        words[entry.id] = " ".join(lines).split()
        spans.append(np.repeat(line_spans[entry.id], [len(line.split()) for line in lines], axis=0))

    def times_of(chosen: Sequence) -> np.ndarray:
        jobs = [(front_end, entry.recording, words[entry.id]) for entry in chosen]
        return np.concatenate(run_all(word_times, jobs, "Aligning"))

    times, own = times_of(entries), np.concatenate(spans)
    inside = (times[:, 0] >= own[:, 0] - 1e-6) & (times[:, 1] <= own[:, 1] + 1e-6)
    print("| alignment | share of words |\n| --- | --- |")
    print(f"| aligned, of {len(times):,} | {np.isfinite(times[:, 0]).mean():.2%} |")
    print(f"| wholly inside their own line | {inside.mean():.2%} |")
    clean = times_of(evaluation_entries(data, work))[:, 0]
    for condition in conditions:
        moved = np.abs(times_of(evaluation_entries(data, work, condition))[:, 0] - clean)
        print(f"| {condition}: within 50 ms of clean | {np.mean(moved < TOLERANCE + 1e-6):.2%} |")
