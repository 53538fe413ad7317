"""How English a run of phones sounds, by the sequences of four that English words make."""

from functools import cache
from pathlib import Path

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.tables import read_tables
from idiovox.phones import PHONES
from idiovox.runtime.arrays import Arrays

TABLES = Path(__file__).with_name("phonotactics.safetensors")  # by training/phonotactics.py
ORDER = 4
SHORTEST_PAUSE = 15  # frames; no sequence spans one
# Mean weights. The phone loop gives 1.6 on clean English, 1.25 on distorted, and 0.65 on others.
FOREIGN, ENGLISH = 0.85, 1.0
CLEAR = 1.4  # nearer to clean than to distorted
PRIOR, PRIOR_SEQUENCES = 1.25, 15  # a few seconds can't tell
ENGLISH_WORDS = 1.5  # the dictionary's own phones give about 2
MIN_RECOGNISED = 0.9  # of the speech


def sequence_codes(phones: np.ndarray) -> np.ndarray:
    """One number for each run of ORDER phones."""
    count = max(len(phones) - ORDER + 1, 0)
    digits = [phones[n : n + count].astype(np.int32) * len(PHONES) ** n for n in range(ORDER)]
    return np.array(digits).sum(axis=0, dtype=np.int32)


def spoken_sequences(phones: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The codes of the sequences that span no pause."""
    stretches = np.append(0, np.cumsum(bounds[1:, 0] - bounds[:-1, 3] >= SHORTEST_PAUSE))
    codes = sequence_codes(phones)
    return codes[stretches[ORDER - 1 :] == stretches[: len(codes)]]


def total_weight(codes: np.ndarray) -> float:
    """A sequence weighs by how much likelier than chance it is in English, and 0 if it's rare."""
    known, weights = _tables()["codes"], _tables()["weights"]
    rows = np.searchsorted(known, codes).clip(max=len(known) - 1)
    return float(weights[rows[known[rows] == codes]].sum(dtype=float))


def foreign_share(analysis: Analysis) -> float:
    """How much of the speech has no words and sounds unlike English, or too garbled to tell."""
    if not (loose := analysis.phone_words < 0).any():
        return 0.0
    doubt = np.interp(_mean_weight(analysis, loose), [FOREIGN, ENGLISH], [1, 0])
    return float(doubt) * (1 - analysis.share_in_words)


def has_clear_phones(wordless: Analysis) -> bool:
    """Whether the phone loop finds English about as well as it does in clean speech."""
    return _mean_weight(wordless, wordless.phone_words < 0) >= CLEAR


def has_doubtful_words(analysis: Analysis) -> bool:
    """A recogniser invents English for any language, and words that we lack match any speech."""
    if not len(analysis.words):
        return False
    if analysis.transcript == "recognised" and analysis.share_in_words < MIN_RECOGNISED:
        return True
    return _mean_weight(analysis, analysis.phone_words >= 0) < ENGLISH_WORDS


def _mean_weight(analysis: Analysis, chosen: np.ndarray) -> float:
    codes = spoken_sequences(analysis.phones[chosen], analysis.bounds[chosen])
    return (total_weight(codes) + PRIOR * PRIOR_SEQUENCES) / (len(codes) + PRIOR_SEQUENCES)


@cache
def _tables() -> Arrays:
    return read_tables(TABLES)
