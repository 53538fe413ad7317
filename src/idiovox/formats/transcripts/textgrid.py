"""Praat TextGrids: as transcripts, as manual alignments, as speakers' turns, and as our output."""

import re
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from idiovox.errors import InputError
from idiovox.formats.fields import listed, quoted
from idiovox.formats.transcripts.pauses import is_pause
from idiovox.formats.transcripts.praat import Interval, Tier, parse_textgrid
from idiovox.recording import Passage, Span
from idiovox.runtime.files import write_text
from idiovox.runtime.kinds import Kind
from idiovox.spans import subtract, union

_LEVELS = {
    "words": "words?|ort(?:-mau)?",
    "text": "utterances?|sentences?|phrases?|text|transcript(?:ion)?|orthography|trn",
    "phones": "phones?|phonemes?|segments?",
    "other": "syllables?|states?|tones?|notes?|comments?|noises?|silences"
    "|(?:kan-|kas-)?mau|kan|mas",
}
_TIER_NAMES = (
    "(?P<speaker>)(?:{level})",
    r"(?P<speaker>.*[^\s_:-])[\s_:-]{{1,3}}(?:{level})",
    r"(?:{level})[\s_@-]{{1,3}}(?P<speaker>.+)",
)
MAX_PAUSE = 1.0  # seconds between two words of one turn, in a tier that marks no turns


@dataclass(frozen=True)
class ManualWord(Passage):
    """A word whose boundaries are to be kept. With no text, a phone outside every word."""

    phones: tuple[Interval, ...] = ()


class _DescribedTier(NamedTuple):
    name: str
    speaker: str | None
    level: str  # a key of _LEVELS
    intervals: list[Interval]


def read_textgrid(path: Path) -> list[Passage]:
    """Each speaker's tier of words, or failing that, their other text."""
    spoken = _spoken_tiers(_described_tiers(path))
    if not spoken:
        raise InputError(f"{path}: no interval tier holds words")
    return [
        Passage(text, (start, end), tier.speaker)
        for tier in spoken
        for start, end, text in tier.intervals
    ]


def read_manual_alignment(path: Path) -> list[ManualWord]:
    """The words with their phones, in order of time; none if the intervals are utterances."""
    tiers = _described_tiers(path)
    spoken = _spoken_tiers(tiers)
    if _holds_utterances(spoken):
        return []
    phones = {tier.speaker: tier.intervals for tier in tiers if tier.level == "phones"}
    if not spoken:
        return _with_phones([], phones.get(None, []), None)
    manual = [
        word
        for tier in spoken
        for word in _with_phones(tier.intervals, phones.get(tier.speaker, []), tier.speaker)
    ]
    return sorted(manual, key=lambda word: word.span or (0, 0))


def tier_spans(path: Path, name: str) -> tuple[Span, ...]:
    """Where the tier or the speaker `name` has text, and no other speaker's tier has."""
    tiers = _described_tiers(path)
    chosen = [tier for tier in tiers if tier.name == name]
    if not chosen:
        chosen = [tier for tier in tiers if tier.speaker == name]
    if not chosen:
        names = listed(tier.name for tier in tiers)
        raise InputError(f"{path}: no interval tier is named {quoted(name)}; it has {names}")
    own = _covered(chosen)
    if all(tier.level != "text" for tier in chosen):
        gaps = [(end, next_start) for (_, end), (next_start, _) in pairwise(own)]
        own = union(own, [(start, end) for start, end in gaps if end - start < MAX_PAUSE])
    speaker = chosen[0].speaker
    if not speaker:
        return own
    return subtract(own, _covered(tier for tier in tiers if tier.speaker not in (None, speaker)))


def read_tiers(path: Path) -> dict[str, list[Interval]]:
    """Each interval tier's speech, in order of time. A repeated name becomes `NAME_2`."""
    tiers: dict[str, list[Interval]] = {}
    for tier in parse_textgrid(path):
        if tier.holds_points:
            continue
        name, number = tier.name, 1
        while name in tiers:
            number += 1
            name = f"{tier.name}_{number}"
        tiers[name] = _speech(tier)
    return tiers


def write_textgrid(path: Path, tiers: Mapping[str, Sequence[Interval]], duration: float) -> None:
    """Write interval tiers. Intervals are cut to fit the recording and to follow one another."""
    from praatio.utilities.textgrid_io import getTextgridAsStr

    duration = max(round(float(duration), 4), 0.0001)
    extent = {"xmin": 0.0, "xmax": duration}
    grid = [
        {"class": "IntervalTier", "name": name, "entries": _fitted(intervals, duration), **extent}
        for name, intervals in tiers.items()
    ]
    text = getTextgridAsStr({"tiers": grid, **extent}, "long_textgrid", True)
    write_text(path, [text], kind=Kind.ANNOTATION)


def _fitted(intervals: Sequence[Interval], duration: float) -> list[Interval]:
    fitted = []
    reached = 0.0
    for start, end, text in sorted(intervals):
        start = max(round(float(start), 4), reached)
        end = min(round(float(end), 4), duration)
        if start < end:
            fitted.append((start, end, text))
            reached = end
    return fitted


def _speech(tier: Tier) -> list[Interval]:
    """The intervals that are no pauses, less any time before the recording starts, at 0."""
    speech = []
    for start, end, written in tier.intervals:
        label = written.strip()
        is_detected_silence = (tier.name, label) == ("silences", "silent")  # by Praat itself
        if end > 0 and not is_pause(label) and not is_detected_silence:
            speech.append((max(0.0, start), end, label))
    return sorted(speech, key=lambda interval: interval[0])


def _described_tiers(path: Path) -> list[_DescribedTier]:
    return [_describe(name, intervals) for name, intervals in read_tiers(path).items()]


def _describe(name: str, intervals: list[Interval]) -> _DescribedTier:
    """Find the speaker and the level in a name such as `words`, `Anna` or `Anna - phones`."""
    for layout in _TIER_NAMES:
        for level, pattern in _LEVELS.items():
            if match := re.fullmatch(layout.format(level=pattern), name, re.IGNORECASE):
                return _DescribedTier(name, match["speaker"] or None, level, intervals)
    return _DescribedTier(name, name, "text", intervals)


def _spoken_tiers(tiers: Sequence[_DescribedTier]) -> list[_DescribedTier]:
    with_words = {tier.speaker for tier in tiers if tier.level == "words" and tier.intervals}
    if None in with_words:  # a tier of everyone's words, which the others would repeat
        return [tier for tier in tiers if tier.level == "words" and tier.speaker is None]
    return [
        tier for tier in tiers if tier.level == ("words" if tier.speaker in with_words else "text")
    ]


def _holds_utterances(spoken: Sequence[_DescribedTier]) -> bool:
    if any(tier.level == "text" and tier.intervals for tier in spoken):
        return True
    labels = [label for tier in spoken for _, _, label in tier.intervals]
    phrases = [label for label in labels if len(label.split()) > 1]
    return len(phrases) > len(labels) / 10


def _with_phones(
    words: Sequence[Interval], phones: Sequence[Interval], speaker: str | None
) -> list[ManualWord]:
    """A phone belongs to the word that holds its middle."""
    starts = [start for start, _, _ in words]
    ends = [end for _, end, _ in words]
    inside: list[list[Interval]] = [[] for _ in words]
    loose = []
    for phone in phones:
        start, end, _ = phone
        middle = (start + end) / 2
        last_begun = bisect(starts, middle) - 1
        if last_begun >= 0 and middle < ends[last_begun]:
            inside[last_begun].append(phone)
        else:
            loose.append(ManualWord("", (start, end), speaker, phones=(phone,)))
    return loose + [
        ManualWord(text, (start, end), speaker, phones=tuple(own))
        for (start, end, text), own in zip(words, inside, strict=True)
    ]


def _covered(tiers: Iterable[_DescribedTier]) -> tuple[Span, ...]:
    return union((start, end) for tier in tiers for start, end, _ in tier.intervals)
