"""The measures that phoneticians report, and their spread among the training speakers.

They describe a speaker in familiar units. No score depends on them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.frontend.prosody.syllables import changes, starts_stretch, syllabify
from idiovox.frontend.text.normalisation import FILLED_PAUSES
from idiovox.phones import IS_VOWEL, PHONE_INDEX
from idiovox.runtime.stored import stored
from idiovox.systems.base import ConversationSide, spread_over_speakers
from idiovox.systems.words import word_grams

PHONE_CLASSES = {
    "front vowels": ("IY", "IH", "EH", "AE"),
    "central vowels": ("AH", "ER"),
    "back vowels": ("UW", "UH", "AO", "AA"),
    "diphthongs": ("EY", "AY", "OY", "OW", "AW"),
    "voiceless stops": ("P", "T", "K"),
    "voiced stops": ("B", "D", "G"),
    "sibilants": ("S", "Z", "SH", "ZH", "CH", "JH"),
    "weak fricatives": ("F", "V", "TH", "DH", "HH"),
    "nasals": ("M", "N", "NG"),
    "liquids and glides": ("L", "R", "W", "Y"),
}
SHORTEST_PAUSE = 15  # frames; a shorter silence is mostly the closure of a stop
MIN_TOKENS = 5
MIN_WORDS = 50
PHRASE_ORDERS = (1, 2, 3)
MAX_PHRASES = 600
MAX_SIDES = 200
PERCENTILES = np.arange(5, 100, 5)


def measure_habits(analyses: Sequence[Analysis]) -> dict[str, float]:
    """One speaker's measures. A measure with too few tokens is left out.

    Pitch is in Hz and its range in semitones, lengths are in ms, articulation is in syllables a
    second, pauses are counted a minute and fillers a hundred words.
    """
    found = defaultdict(list)
    for analysis in analyses:
        if len(analysis.phones):
            for name, values in _tokens(analysis):
                found[name].append(values)
    joined = {name: np.concatenate(parts).astype(float) for name, parts in found.items()}
    tokens = {name: values for name, values in joined.items() if len(values) >= MIN_TOKENS}
    habits = {name: each.mean() for name, each in tokens.items() if name.startswith("length of")}
    if "pitch" in tokens:
        low, habits["pitch median"], high = np.percentile(tokens["pitch"], [5, 50, 95])
        habits["pitch range"] = 12 * np.log2(high / low)
    if "syllables" in tokens:
        speech, pauses = tokens["syllables"].sum(), joined["pauses"].sum()
        habits["articulation rate"] = 1000 * len(tokens["syllables"]) / speech
        habits["pause rate"] = 60_000 * len(joined["pauses"]) / (speech + pauses)
        habits["%V"] = 100 * joined["vowels"].sum() / speech
    if "pauses" in tokens:
        habits["pause length"] = np.median(tokens["pauses"])
    if "contrasts" in tokens:
        habits["nPVI"] = 100 * tokens["contrasts"].mean()
    if "final vowels" in tokens and "other vowels" in tokens:
        habits["final lengthening"] = tokens["final vowels"].mean() / tokens["other vowels"].mean()
    if "vowel levels" in tokens:
        habits["loudness range"] = np.ptp(np.percentile(tokens["vowel levels"], [10, 90]))
    # A recogniser leaves fillers out, so only a given transcript can count them.
    words = [word for each in analyses if each.transcript == "given" for word in each.words]
    if len(words) >= MIN_WORDS:
        habits["fillers"] = 100 * np.isin(words, FILLED_PAUSES).mean()
    return {name: float(value) for name, value in habits.items()}


def _tokens(analysis: Analysis) -> Iterator[tuple[str, np.ndarray]]:
    """What the measures summarise. Times are in ms."""
    frame = 1000 / FRAME_RATE
    lengths, is_vowel = analysis.durations * frame, IS_VOWEL[analysis.phones]
    hertz = analysis.pitch[analysis.speech_frames]
    yield "pitch", hertz[hertz > 0]
    yield "vowels", lengths[is_vowel]
    for name, members in PHONE_CLASSES.items():
        chosen = np.isin(analysis.phones, [PHONE_INDEX[phone] for phone in members])
        yield f"length of {name}", lengths[chosen]
    levels = analysis.energy[analysis.phone_bounds[is_vowel].sum(axis=1) // 2]
    yield "vowel levels", levels - np.median(levels) if len(levels) else levels

    syllables = syllabify(analysis)
    yield "syllables", np.diff(syllables.frames).ravel() * frame
    is_final, nuclei = syllables.pause_after >= SHORTEST_PAUSE, syllables.nuclei
    yield "pauses", syllables.pause_after[is_final] * frame
    yield "final vowels", lengths[nuclei[is_final]]
    yield "other vowels", lengths[nuclei[~is_final & ~syllables.ends_turn]]

    # Grabe and Low (2002): successive vocalic intervals, here never across a pause.
    after_pause = starts_stretch(analysis)
    starts = np.flatnonzero(after_pause | changes(is_vowel))
    vocalic = np.add.reduceat(lengths, starts)[is_vowel[starts]]
    stretches = np.cumsum(after_pause)[starts][is_vowel[starts]]
    contrasts = 2 * np.abs(np.diff(vocalic)) / (vocalic[1:] + vocalic[:-1])
    yield "contrasts", contrasts[np.diff(stretches) == 0]


class PhraseCounts(NamedTuple):
    counts: Counter[str]  # of each run of up to three words
    words: int


def count_phrases(analyses: Sequence[Analysis]) -> PhraseCounts:
    texts = [analysis.words.tolist() for analysis in analyses]
    counts = Counter(gram for words in texts for gram in word_grams(words, PHRASE_ORDERS))
    return PhraseCounts(counts, sum(map(len, texts)))


@stored("habit-population")
@dataclass(frozen=True, eq=False)
class HabitPopulation:
    """Each measure at the 5th, 10th … 95th percentile of the speakers."""

    measures: dict[str, np.ndarray]
    phrases: tuple[str, ...]  # only those that many speakers use, so no names or topics
    phrase_rates: np.ndarray  # (phrases, percentiles), a thousand words
    speakers: int  # behind the measures of sound
    writers: int  # and those of words

    @classmethod
    def fit(cls, spoken: Sequence[ConversationSide], written: Sequence[ConversationSide]) -> Self:
        """Habits of words come from `written`, if there are any."""
        values, texts = defaultdict(list), []
        speakers, writers = _by_speaker(spoken), _by_speaker(written)
        for group, is_wordy in (speakers, not written), (writers, True):
            for sides in group:
                analyses = [side.load() for side in sides]
                for name, value in measure_habits(analyses).items():
                    if is_wordy or name != "fillers":
                        values[name].append(value)
                if is_wordy and (text := count_phrases(analyses)).words >= MIN_WORDS:
                    texts.append(text)
        users = Counter(gram for counts, _ in texts for gram in counts)
        shared = [gram for gram, count in users.items() if count >= max(3, len(texts) / 4)]
        phrases = sorted(shared, key=lambda gram: (-users[gram], gram))[:MAX_PHRASES]
        rates = [
            np.percentile([1000 * counts[gram] / words for counts, words in texts], PERCENTILES)
            for gram in phrases
        ]
        return cls(
            measures={name: np.percentile(each, PERCENTILES) for name, each in values.items()},
            phrases=tuple(phrases),
            phrase_rates=np.array(rates, np.float32).reshape(-1, len(PERCENTILES)),
            speakers=len(speakers),
            writers=len(texts),
        )


def _by_speaker(sides: Sequence[ConversationSide]) -> list[list[ConversationSide]]:
    plain = [side for side in sides if side.condition is None] or sides
    groups = defaultdict(list)
    for side in spread_over_speakers(plain, MAX_SIDES):
        groups[side.speaker].append(side)
    return list(groups.values())
