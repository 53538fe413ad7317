"""Praat TextGrids: as transcripts, as speakers' turns, and as our output."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import listed, quoted
from idiovox.formats.files import MAX_TEXT_MEGABYTES, reading, write_text
from idiovox.recording import Passage, Span
from idiovox.spans import subtract

Interval = tuple[float, float, str]

_LEVELS = {
    "words": "words?|ort(?:-mau)?",
    "text": "utterances?|sentences?|phrases?|text|transcript(?:ion)?|orthography|trn",
    "other": "phones?|phonemes?|segments?|syllables?|states?|tones?|notes?|comments?|noises?"
    "|(?:kan-|kas-)?mau|kan|mas",
}
_PAUSES = frozenset({"sil", "sp", "<sil>", "<eps>", "<p:>"})


def read_textgrid(path: Path) -> list[Passage]:
    """Each speaker's tier of words, or failing that, their other text."""
    tiers = [(*_describe(name), intervals) for name, intervals in read_tiers(path).items()]
    with_words = {speaker for speaker, level, intervals in tiers if level == "words" and intervals}
    if None in with_words:  # a tier of everyone's words, which the others would repeat
        tiers = [tier for tier in tiers if tier[:2] == (None, "words")]
    tiers = [
        (speaker, level, intervals)
        for speaker, level, intervals in tiers
        if level == ("words" if speaker in with_words else "text")
    ]
    if not tiers:
        raise InputError(f"{path}: no interval tier holds words")
    return [
        Passage(text, (start, end), speaker)
        for speaker, _, intervals in tiers
        for start, end, text in intervals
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
    return subtract(
        (interval[:2] for tier in chosen for interval in tiers[tier]),
        (interval[:2] for tier in others for interval in tiers[tier]),
    )


def read_tiers(path: Path) -> dict[str, list[Interval]]:
    """The interval tiers, without empty intervals and marked pauses."""
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    with reading(path, MAX_TEXT_MEGABYTES):
        try:
            grid = textgrid.openTextgrid(
                str(path), False, reportingMode="silence", duplicateNamesMode="rename"
            )
            tiers = {
                tier.name: [tuple(each) for each in tier.entries if each.label not in _PAUSES]
                for tier in grid.tiers
                if isinstance(tier, textgrid.IntervalTier)
            }
        except (PraatioException, AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}: this is not a TextGrid in Praat's text form (UTF-8 or UTF-16), "
                "or it is damaged"
            ) from error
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
