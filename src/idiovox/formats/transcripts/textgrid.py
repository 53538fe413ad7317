"""Praat TextGrids: as transcripts, as speakers' turns, and as our output."""

import math
import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import listed, quoted
from idiovox.recording import Passage, Span
from idiovox.runtime.files import MAX_TEXT_MEGABYTES, reading, write_text
from idiovox.spans import subtract, union

Interval = tuple[float, float, str]

_LEVELS = {
    "words": "words?|ort(?:-mau)?",
    "text": "utterances?|sentences?|phrases?|text|transcript(?:ion)?|orthography|trn",
    "phones": "phones?|phonemes?|segments?",
    "other": "syllables?|states?|tones?|notes?|comments?|noises?|(?:kan-|kas-)?mau|kan|mas",
}
_PAUSES = frozenset({"sil", "sp", "<sil>", "<eps>", "<p:>", ""})
LONGEST_PAUSE = 1.0  # seconds between two words of one turn, in a tier that marks no turns


@dataclass(frozen=True)
class ManualWord(Passage):
    """A word whose boundaries are to be kept. With no text, a phone outside every word."""

    phones: tuple[Interval, ...] = ()


def read_textgrid(path: Path) -> list[Passage]:
    """Each speaker's tier of words, or failing that, their other text."""
    if not (tiers := _spoken_tiers(read_tiers(path))):
        raise InputError(f"{path}: no interval tier holds words")
    return [
        Passage(text, (start, end), speaker)
        for speaker, _, intervals in tiers
        for start, end, text in intervals
    ]


def read_manual_alignment(path: Path) -> list[ManualWord]:
    """The words with their phones, in order of time; none if the intervals are utterances."""
    tiers = read_tiers(path)
    spoken = _spoken_tiers(tiers)
    texts = [text for *_, intervals in spoken for *_, text in intervals]
    phrases = sum(len(text.split()) > 1 for text in texts)
    if phrases > len(texts) / 10 or any(level != "words" and said for _, level, said in spoken):
        return []
    phones = {_describe(name): intervals for name, intervals in tiers.items()}
    manual = [
        word
        for speaker, _, words in spoken or [(None, "words", [])]
        for word in _with_phones(words, phones.get((speaker, "phones"), []), speaker)
    ]
    return sorted(manual, key=lambda word: word.span or (0, 0))


def _spoken_tiers(
    named: Mapping[str, list[Interval]],
) -> list[tuple[str | None, str, list[Interval]]]:
    tiers = [(*_describe(name), intervals) for name, intervals in named.items()]
    with_words = {speaker for speaker, level, intervals in tiers if level == "words" and intervals}
    if None in with_words:  # a tier of everyone's words, which the others would repeat
        tiers = [tier for tier in tiers if tier[:2] == (None, "words")]
    return [tier for tier in tiers if tier[1] == ("words" if tier[0] in with_words else "text")]


def _with_phones(
    words: Sequence[Interval], phones: Sequence[Interval], speaker: str | None
) -> list[ManualWord]:
    """A phone belongs to the word that holds its middle."""
    edges = [time for word in words for time in word[:2]]
    inside: list[list[Interval]] = [[] for _ in words]
    loose = []
    for phone in phones:
        number, is_inside = divmod(bisect(edges, (phone[0] + phone[1]) / 2), 2)
        if is_inside:
            inside[number].append(phone)
        else:
            loose.append(ManualWord("", phone[:2], speaker, phones=(phone,)))
    return loose + [
        ManualWord(text, (start, end), speaker, phones=tuple(own))
        for (start, end, text), own in zip(words, inside, strict=True)
    ]


def tier_spans(path: Path, name: str) -> tuple[Span, ...]:
    """Where the tier or the speaker `name` has text, and no other speaker's tier has."""
    tiers = read_tiers(path)
    owners = {tier: _describe(tier)[0] for tier in tiers}
    chosen = [name] if name in tiers else [tier for tier in tiers if owners[tier] == name]
    if not chosen:
        raise InputError(
            f"{path}: no interval tier is named {quoted(name)}; it has {listed(tiers)}"
        )
    speaker = owners[chosen[0]]
    others = [tier for tier in tiers if speaker and owners[tier] not in (None, speaker)]
    own = union(interval[:2] for tier in chosen for interval in tiers[tier])
    theirs = union(interval[:2] for tier in others for interval in tiers[tier])
    if all(_describe(tier)[1] != "text" for tier in chosen):
        gaps = ((before[1], after[0]) for before, after in pairwise(own))
        own = union(own, (gap for gap in gaps if gap[1] - gap[0] < LONGEST_PAUSE))
    return subtract(own, theirs)


def read_tiers(path: Path) -> dict[str, list[Interval]]:
    """The interval tiers, without empty intervals and marked pauses."""
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException, TextgridStateError

    with reading(path, MAX_TEXT_MEGABYTES):
        try:
            grid = textgrid.openTextgrid(
                str(path), True, reportingMode="silence", duplicateNamesMode="rename"
            )
            tiers = {
                tier.name: [tuple(each) for each in tier.entries if each.label not in _PAUSES]
                for tier in grid.tiers
                if isinstance(tier, textgrid.IntervalTier)
            }
        except TextgridStateError as error:
            raise InputError(f"{path}: intervals of one tier overlap, or have no length") from error
        except (PraatioException, AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: this is not a TextGrid in Praat's text form (UTF-8 or UTF-16), "
                "or it is damaged"
            ) from error
        # praatio silently drops an interval whose last line has no end.
        last = grid.tiers[-1] if grid.tiers else None
        if (
            isinstance(last, textgrid.IntervalTier)
            and max((each.end for each in last.entries), default=0) < last.maxTimestamp
            and not path.read_bytes().rstrip(b" \t\0").endswith((b"\n", b"\r"))
        ):
            raise InputError(f"{path}: it is cut short, or its last line lacks a line end")
    if not all(0 <= start < end < math.inf for tier in tiers.values() for start, end, _ in tier):
        raise InputError(f"{path}: an interval has a negative or impossible time")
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
    write_text(path, [getTextgridAsStr({"tiers": grid, **extent}, "long_textgrid", True)])


def _fitted(intervals: Sequence[Interval], duration: float) -> list[Interval]:
    fitted: list[Interval] = []
    for start, end, text in sorted(intervals):
        start = max(round(float(start), 4), fitted[-1][1] if fitted else 0.0)
        end = min(round(float(end), 4), duration)
        if start < end:
            fitted.append((start, end, text))
    return fitted


def _describe(tier: str) -> tuple[str | None, str]:
    """A tier's speaker and level, from a name such as `words`, `Anna` or `Anna - phones`."""
    for layout in ("()(?:{})", r"(.*[^\s_:-])[\s_:-]{{1,3}}(?:{})", r"(?:{})[\s_@-]{{1,3}}(.+)"):
        for level, pattern in _LEVELS.items():
            if match := re.fullmatch(layout.format(pattern), tier, re.IGNORECASE):
                return match[1] or None, level
    return tier, "text"
