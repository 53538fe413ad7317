"""How long each part of a syllable lasts, against how long it lasts in the background."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.alignment.contexts import PAUSE
from idiovox.frontend.prosody.syllables import Syllables, starts_stretch
from idiovox.phones import PHONES
from idiovox.runtime.stored import stored

REGIONS = {  # from and to which column of `Syllables.phones`
    "onset": (0, 1),
    "nucleus": (1, 2),
    "coda": (2, 3),
    "onset and nucleus": (0, 2),
    "nucleus and coda": (1, 3),
    "syllable": (0, 3),
}
CONTEXTS = ("same triphones", "same position", "anywhere")  # each backs off to the next
# The last resort is any region that is as many phones long.
TRIPHONES, POSITION, ANYWHERE, PHONE_COUNT = range(4)
LONGEST_SEQUENCE = 7  # phones; the most for which a key and a duration fit in 63 bits
MIN_INSTANCES = 10
MAX_CONTEXTS = 10_000
QUANTILES = 32

_BASE = len(PHONES) + 1


class PhoneString:
    """The phones of an analysis, with a key and a duration for any range of them."""

    def __init__(self, analysis: Analysis) -> None:
        phones, count = analysis.phones.astype(np.int64), len(analysis.phones)
        self.ends = np.append(0, np.cumsum(analysis.durations))
        self.after_pause = np.append(starts_stretch(analysis), True)
        self.before = np.where(self.after_pause, PAUSE, np.append(PAUSE, phones))
        self.after = np.where(self.after_pause, PAUSE, np.append(phones, PAUSE))
        digits = np.append(phones + 1, np.zeros(LONGEST_SEQUENCE + 1, np.int64))
        self.codes = np.zeros((LONGEST_SEQUENCE + 2, count + 1), np.int64)  # by length and start
        for length in range(LONGEST_SEQUENCE):
            self.codes[length + 1] = self.codes[length] * _BASE + digits[length:][: count + 1]

    def keys(self, starts: np.ndarray, stops: np.ndarray, regions: np.ndarray | int) -> np.ndarray:
        """(4, ...) a key for each kind of context; negative where it has none."""
        lengths = np.minimum(stops - starts, LONGEST_SEQUENCE + 1)
        codes = self.codes[lengths, starts]
        codes = np.where(codes > 0, codes, -1)
        triphones = (codes * _BASE + self.before[starts]) * _BASE + self.after[stops]
        counts = np.where(lengths > 0, lengths, -1)
        kinds = (triphones, codes * len(REGIONS) + regions, codes, counts * len(REGIONS) + regions)
        return np.stack([key * len(kinds) + kind for kind, key in enumerate(kinds)])

    def regions(self, syllables: Syllables) -> tuple[np.ndarray, np.ndarray]:
        """The keys (4, regions, syllables) and frames (regions, syllables) of every region."""
        starts, stops = syllables.phones.T[np.array(list(REGIONS.values())).T]
        keys = self.keys(starts, stops, np.arange(len(REGIONS))[:, None])
        return keys, self.ends[stops] - self.ends[starts]

    def sequences(self) -> tuple[np.ndarray, np.ndarray]:
        """The same for every sequence that no pause breaks, whatever the syllables."""
        starts, lengths = np.indices((len(self.ends) - 1, LONGEST_SEQUENCE)).reshape(2, -1)
        stretches = np.cumsum(self.after_pause)
        whole = stretches[starts] == stretches.take(starts + lengths, mode="clip")
        starts, stops = starts[whole], (starts + lengths + 1)[whole]
        return self.keys(starts, stops, 0), self.ends[stops] - self.ends[starts]


@stored("duration-norms")
@dataclass(frozen=True, eq=False)
class DurationNorms:
    """The distribution of durations, in frames, in each context that the background has often."""

    keys: np.ndarray  # sorted
    means: np.ndarray
    deviations: np.ndarray
    quantiles: np.ndarray  # (keys, QUANTILES) uint8

    @classmethod
    def fit(cls, background: Sequence[tuple[Analysis, Syllables]]) -> Self:
        needed, instances = [], []
        for analysis, syllables in background:
            string = PhoneString(analysis)
            keys, frames = string.regions(syllables)
            needed.append(keys[keys >= 0])
            instances.append(_instances(keys[[POSITION, PHONE_COUNT]], frames))
            keys, frames = string.sequences()
            instances.append(_instances(keys[[TRIPHONES, ANYWHERE]], frames))
        ordered = np.sort(np.concatenate(instances))
        frames = (ordered & 255).astype(np.uint8)

        keys, uses = np.unique(np.concatenate(needed), return_counts=True)
        starts, stops = np.searchsorted(ordered, [keys << 8, (keys + 1) << 8])
        often = np.flatnonzero(stops - starts >= MIN_INSTANCES)
        kept = np.sort(often[np.argsort(-uses[often], kind="stable")[:MAX_CONTEXTS]])
        starts, stops = starts[kept], stops[kept]
        samples = [frames[start:stop] for start, stop in zip(starts, stops, strict=True)]
        ranks = np.outer(stops - starts, (np.arange(QUANTILES) + 0.5) / QUANTILES).astype(np.intp)
        return cls(
            keys=keys[kept],
            means=np.array([sample.mean() for sample in samples], np.float32),
            deviations=np.array([max(sample.std(), 0.5) for sample in samples], np.float32),
            quantiles=frames[starts[:, None] + ranks],
        )

    def normalise(self, keys: np.ndarray, frames: np.ndarray) -> dict[str, np.ndarray]:
        """For each normalisation, (contexts, regions, syllables); NaN where a region is empty."""
        if not len(self.keys):
            return {}
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        rows[self.keys[rows] != keys] = -1
        for context in (ANYWHERE, POSITION, TRIPHONES):
            rows[context] = np.where(rows[context] < 0, rows[context + 1], rows[context])
        rows = rows[: len(CONTEXTS)]
        known, means = np.where(rows < 0, np.nan, frames), self.means[rows]
        ranks = _doubled_ranks(self.quantiles, rows.ravel(), np.resize(frames, rows.size))
        return {
            "ratio": known / means,
            "zscore": (known - means) / self.deviations[rows],
            "percentile": np.where(rows < 0, np.nan, ranks.reshape(rows.shape) / (2 * QUANTILES)),
        }


def _instances(keys: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Key and duration in one integer, so that one sort groups and orders them."""
    return (keys << 8 | np.minimum(frames, 255))[keys >= 0]


@numba.njit(cache=True, nogil=True)
def _doubled_ranks(quantiles: np.ndarray, rows: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Twice the number of quantiles below each duration, with a tie as a half."""
    ranks = np.zeros(len(rows), np.int64)
    for index in range(len(rows)):
        row, duration, rank = rows[index], frames[index], 0
        for column in range(QUANTILES):
            rank += (quantiles[row, column] < duration) + (quantiles[row, column] <= duration)
        ranks[index] = rank
    return ranks
