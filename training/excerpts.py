"""Stretches of the readers' recordings, cut between the lines of their transcripts."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from idiovox.recording import SAMPLE_RATE, Span

TOLERANCE = 0.1  # of the length asked for


@dataclass(frozen=True)
class Excerpt:
    """By default the whole recording, without words."""

    source: Path
    start: float = 0.0
    end: float | None = None
    text: str = ""

    def cut(self, samples: np.ndarray) -> tuple[np.ndarray, str]:
        stop = None if self.end is None else round(self.end * SAMPLE_RATE)
        return samples[round(self.start * SAMPLE_RATE) : stop], self.text


def line_spans(data: Path) -> dict[str, list[Span]]:
    """The times of each recording's lines, by its id."""
    spans: dict[str, list[Span]] = defaultdict(list)
    with (data / "librispeech/utterances.csv").open(newline="") as file:
        for line in csv.DictReader(file):
            spans[line["id"]].append((float(line["start"]), float(line["end"])))
    return spans


def choose_excerpt(
    sources: Sequence[Path], spans: dict[str, list[Span]], seconds: float, position: float
) -> Excerpt:
    """A run of lines of about this length. `position` runs from 0 to 1 through all the sources."""
    runs, misses = [], []
    for source in sources:
        starts, ends = np.transpose(spans[source.stem])
        for first, start in enumerate(starts):
            miss = np.abs(ends[first:] - start - seconds)
            runs.append((source, first, first + int(miss.argmin())))
            misses.append(miss.min())
    near = np.flatnonzero(np.array(misses) <= max(TOLERANCE * seconds, min(misses)))
    source, first, last = runs[near[round(position * (len(near) - 1))]]
    lines = source.with_suffix(".txt").read_text().splitlines()[first : last + 1]
    times = spans[source.stem]
    return Excerpt(source, times[first][0], times[last][1], "\n".join(lines))
