"""Fits the tables with which voices are told apart inside a recording.

    python -m training.timbre ../shared/data build/copies

It learns from fold a's training readers alone, so that the evaluation readers can measure it.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.linalg import eigh

from idiovox.frontend.alignment.contexts import PAUSE, triphones
from idiovox.frontend.diarisation import timbre
from idiovox.frontend.pipeline import FrontEnd
from idiovox.inputs import as_transcript
from idiovox.model.core import shipped_model
from idiovox.recording import Recording
from idiovox.runtime.arrays import encode_arrays
from training.augmentation import Row, make_copies, read_rows

DIMENSIONS = 60
LONG = 5  # stretches; changes this slow are what could pass for another person
RIDGE = 0.02
NOISY = ("telephone", "room")  # copies that differ by their random channel more than by voice
UNFIT = ("talk", "vocabulary")  # copies with a second voice, or without running speech


def fit(front_end: FrontEnd, rows: Sequence[Row]) -> timbre.Timbre:
    """Discriminant analysis: differences between recordings against changes within one."""
    measured = []
    for row in rows:
        choice = as_transcript(row.get("transcript", "auto"))
        analysis = front_end.analyse(Recording(Path(row["path"]), transcript=choice))
        if len(analysis.phones) > 100:
            measured.append((row, timbre.measure(analysis), triphones(analysis)))
    effects = _effects(measured[::4])
    every_group = np.concatenate([timbre.GROUP_OF[context[0]] for *_, context in measured])
    shares = np.bincount(every_group)[:, None] / len(every_group)

    short, long, alike = [], [], defaultdict(list)
    for row, values, context in measured:
        values = timbre.residuals(values, context, effects)
        means = timbre.group_means(values, context[0])
        if row.get("device") or row.get("condition") not in NOISY:
            kind = (row.get("condition", ""), row["sex"], row.get("device", ""))
            alike[kind].append((means * shares).ravel())
        if len(values) >= 300:
            groups = timbre.GROUP_OF[context[0]]
            by_group = np.zeros((len(values), *means.shape), np.float32)
            by_group[np.arange(len(values)), groups] = np.nan_to_num(values - means[groups])
            short.append(_block_means(by_group.reshape(len(values), -1), timbre.STRETCH))
            long.append(_block_means(short[-1], LONG))
    within = (_covariance(short) + LONG * _covariance(long)) / 2
    between = _covariance([np.array(each) - np.mean(each, axis=0) for each in alike.values()])
    axes = eigh(between, within + np.diag(RIDGE * np.diag(within) + 1e-6))[1][:, -DIMENSIONS:]
    projections = axes.reshape(len(timbre.GROUPS), -1, DIMENSIONS)
    return timbre.Timbre(effects.astype(np.float16), projections.astype(np.float16))


def _effects(measured: Sequence[tuple[Row, np.ndarray, np.ndarray]]) -> np.ndarray:
    values = np.vstack([each - np.nan_to_num(np.nanmean(each, axis=0)) for _, each, _ in measured])
    contexts = np.hstack([context for *_, context in measured])
    effects = np.zeros((len(contexts), PAUSE + 1, values.shape[1]), np.float32)
    for effect, codes in zip(effects, contexts, strict=True):
        for code in range(len(effect)):
            own = values[codes == code]
            effect[code] = np.nansum(own, axis=0) / (np.isfinite(own).sum(axis=0) + 20)
        values -= effect[codes]
    return effects


def _block_means(values: np.ndarray, size: int) -> np.ndarray:
    return values[: len(values) // size * size].reshape(-1, size, values.shape[1]).mean(axis=1)


def _covariance(parts: Sequence[np.ndarray]) -> np.ndarray:
    values = np.vstack(parts)
    return (values.T @ values / len(values)).astype(float)


def write_tables(front_end: FrontEnd, data: Path, copies: Sequence[Row]) -> None:
    readers = read_rows(data / "librispeech/train-a.csv")
    everyone = read_rows(data / "librispeech/all.csv")
    held_out = {row["speaker"] for row in everyone} - {row["speaker"] for row in readers}
    held_out |= {row["speaker"] for row in read_rows(data / "volunteers/all.csv")}  # few in English
    kept = [
        row for row in copies if row["speaker"] not in held_out and row["condition"] not in UNFIT
    ]
    fitted = fit(front_end, [*readers, *kept])
    timbre.TABLES.write_bytes(encode_arrays(vars(fitted)))


if __name__ == "__main__":
    data, folder = map(Path, sys.argv[1:])
    write_tables(shipped_model().front_end, data, make_copies(data, folder))
