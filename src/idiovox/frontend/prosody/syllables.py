"""Syllables, by the maximal legal onset."""

from dataclasses import dataclass

import numpy as np

from idiovox.analysis import Analysis
from idiovox.phones import CONSONANTS, IS_VOWEL, PHONE_INDEX, PHONES

CLUSTERS = (
    "P R, T R, K R, B R, D R, G R, F R, TH R, SH R, P L, K L, B L, G L, F L, S L, "
    "T W, K W, D W, G W, S W, TH W, HH W, P Y, K Y, B Y, G Y, F Y, V Y, M Y, HH Y, "
    "S P, S T, S K, S F, S M, S N, S P R, S T R, S K R, S P L, S K L, S K W, S P Y, S K Y"
)
ONSETS = (*(phone for phone in CONSONANTS if phone != "NG"), *CLUSTERS.split(", "))
LONGEST_ONSET = 3
SONORITY = ("CH JH", "F TH HH V DH", "S SH Z ZH", "M N NG", "L R W Y")  # rising; stops are below

_BASE = len(PHONES) + 1
_IS_LEGAL = np.zeros(_BASE**LONGEST_ONSET, bool)
for _onset in ONSETS:
    _digits = [PHONE_INDEX[phone] + 1 for phone in _onset.split()]
    _IS_LEGAL[np.polyval(_digits, _BASE)] = True
_SONORITY = np.zeros(len(PHONES), int)
for _rank, _phones in enumerate(SONORITY, 1):
    _SONORITY[[PHONE_INDEX[phone] for phone in _phones.split()]] = _rank


@dataclass(frozen=True, eq=False)
class Syllables:
    """The syllables of an analysis, in order. Every phone lies in exactly one."""

    phones: np.ndarray  # (syllables, 4) the phones at which onset, nucleus, coda start, and the end
    frames: np.ndarray  # (syllables, 2) start and end
    words: np.ndarray  # index into the analysis's words, or -1
    starts_turn: np.ndarray
    pause_before: np.ndarray  # in frames; 0 at the start of a turn

    def __len__(self) -> int:
        return len(self.phones)

    @property
    def first_phones(self) -> np.ndarray:
        return self.phones[:, 0]

    @property
    def nuclei(self) -> np.ndarray:
        """Indices into the analysis's phones."""
        return self.phones[:, 1]

    @property
    def ends_turn(self) -> np.ndarray:
        return np.roll(self.starts_turn, -1)

    @property
    def pause_after(self) -> np.ndarray:
        """In frames; 0 at the end of a turn."""
        return np.roll(self.pause_before, -1)


def changes(values: np.ndarray) -> np.ndarray:
    """True for the first value, and for each that differs from the one before it."""
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def starts_stretch(analysis: Analysis) -> np.ndarray:
    """For each phone, whether it follows a pause or starts a turn."""
    after_gap = analysis.starts != np.roll(analysis.ends, 1)
    return after_gap | changes(analysis.phone_turns)


def syllabify(analysis: Analysis) -> Syllables:
    """Split each word, and each run of phones that has no word and no pause, into syllables."""
    phones = analysis.phones
    starts_run = starts_stretch(analysis) | changes(analysis.phone_words)
    runs, run_starts = np.cumsum(starts_run) - 1, np.flatnonzero(starts_run)
    nuclei = _nuclei(phones, runs, run_starts)

    starts, onsets = nuclei.copy(), np.zeros(len(nuclei), np.int64)
    for length in range(1, LONGEST_ONSET + 1):
        onsets += (phones.take(nuclei - length, mode="clip") + 1) * _BASE ** (length - 1)
        starts = np.where(_IS_LEGAL[onsets], nuclei - length, starts)
    starts[changes(runs[nuclei])] = run_starts
    stops = np.append(starts, len(phones))[1:]

    first_frames, end_frames = analysis.starts[starts], analysis.ends[stops - 1]
    starts_turn = changes(analysis.phone_turns[starts])
    return Syllables(
        phones=np.stack([starts, nuclei, nuclei + 1, stops], axis=1),
        frames=np.column_stack([first_frames, end_frames]),
        words=analysis.phone_words[starts],
        starts_turn=starts_turn,
        pause_before=np.where(starts_turn, 0, first_frames - np.roll(end_frames, 1)),
    )


def _nuclei(phones: np.ndarray, runs: np.ndarray, run_starts: np.ndarray) -> np.ndarray:
    """Every vowel, and the most sonorous consonant of a run that has none, such as "hmm"."""
    is_nucleus = IS_VOWEL[phones]
    without_vowel = np.bincount(runs[is_nucleus], minlength=len(run_starts)) == 0
    candidates = np.flatnonzero(without_vowel[runs])
    ranked = candidates[np.lexsort((-_SONORITY[phones[candidates]], runs[candidates]))]
    is_nucleus[ranked[changes(runs[ranked])]] = True
    return np.flatnonzero(is_nucleus)
