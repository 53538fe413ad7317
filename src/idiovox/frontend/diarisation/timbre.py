"""Each phone as a point in a space where people lie apart, and one person's moods close."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.alignment.contexts import triphones
from idiovox.frontend.tables import read_tables
from idiovox.phones import PHONES

TABLES = Path(__file__).with_name("timbre.safetensors")  # written by training/timbre.py
GROUPS = (
    "IY IH EY EH AE Y",
    "AA AO AW AY OW OY UH UW W L",
    "AH ER R",
    "M N NG",
    "S Z SH ZH CH JH",
    "B D G P T K F V TH DH HH",
)
GROUP_OF = np.array([[phone in group.split() for group in GROUPS].index(True) for phone in PHONES])
STRETCH = 30  # phones; one person's mean over as many varies by about 1 in each dimension
SONORANT_GROUPS = 4  # the pitch found in the others is mostly an error


def measure(analysis: Analysis) -> np.ndarray:
    """(phones, bands + 1): the shape of the mean spectrum, and the log pitch or NaN."""
    edges = analysis.phone_bounds.ravel()

    def sums(track: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.concatenate([track, track[:1]]), edges, dtype=np.float32)[::2]

    shape = sums(analysis.spectrum) / analysis.durations[:, None].astype(np.float32)
    voiced = sums(analysis.pitch > 0)
    voiced[(voiced < 3) | (GROUP_OF[analysis.phones] >= SONORANT_GROUPS)] = np.nan
    pitch = sums(np.log(analysis.pitch.clip(min=1))) / voiced
    return np.column_stack([shape - shape.mean(axis=1, keepdims=True), pitch])


def residuals(measured: np.ndarray, context: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """What the phones and their neighbours leave unexplained."""
    return measured - sum(effect[codes] for effect, codes in zip(effects, context, strict=True))


def group_means(values: np.ndarray, phones: np.ndarray) -> np.ndarray:
    """(groups, features), ignoring NaN."""
    members = (GROUP_OF[phones] == np.arange(len(GROUPS))[:, None]).astype(np.float32)
    return members @ np.nan_to_num(values) / (members @ np.isfinite(values)).clip(min=1)


@dataclass(frozen=True, eq=False)
class Timbre:
    effects: np.ndarray  # (3, phones + 1, features) of a phone and of its two neighbours
    projections: np.ndarray  # (groups, features, dimensions)

    def points(self, analysis: Analysis) -> np.ndarray:
        """(phones, dimensions), about the recording's own mean, so the channel drops out."""
        values = residuals(measure(analysis), triphones(analysis), self.effects)
        groups = GROUP_OF[analysis.phones]
        values = np.nan_to_num(values - group_means(values, analysis.phones)[groups])
        points = np.zeros((len(values), self.projections.shape[2]))
        for group, projection in enumerate(self.projections):
            points[groups == group] = values[groups == group] @ projection
        return points


@cache
def timbre() -> Timbre:
    arrays = read_tables(TABLES)
    return Timbre(**{name: array.astype(np.float32) for name, array in arrays.items()})
