"""Speech that a pool holds more than once. It must count once, or it would seem twice as sure."""

import math
import os
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from idiovox import spans
from idiovox.analysis import Analysis
from idiovox.evidence import MIN_SPEECH_SECONDS
from idiovox.frontend.copies import copied_pairs, fingerprint_speech, shared_spans
from idiovox.model.speaker import Repeat
from idiovox.recording import Recording, Span

CLEARLY_LONGER = 1.1  # a copy's speech may measure a little longer than its original's
MIN_NEW_SHARE = 1 / 3  # of a recording that repeats another; less may be a poorly matched rest
EVERYTHING = ((0.0, math.inf),)


def source_of(recording: Recording) -> Hashable:
    """The same for all selections from one channel of one file or array."""
    where = os.path.abspath(recording.path) if recording.path else id(recording.samples)  # noqa: PTH100
    return where, recording.selection.channel


def without_overlaps(recordings: Sequence[Recording]) -> dict[int, Recording]:
    """The recordings that are left, by index, when no time of a file is selected twice.

    Overlapping selections become one. If their words come from different transcripts they can't,
    and the later one loses the time that they share.
    """
    kept: dict[int, Recording] = {}
    by_source: dict[Hashable, list[int]] = defaultdict(list)
    for index, recording in enumerate(recordings):
        # A voice's times are not known yet, so it can only be told to repeat the same voice.
        siblings = by_source[source_of(recording), recording.selection.voice]
        place = index
        for other in [n for n in siblings if spans.intersect(_times(kept[n]), _times(recording))]:
            if not spans.subtract(_times(recording), _times(kept[other])):
                break
            is_covered = not spans.subtract(_times(kept[other]), _times(recording))
            if is_covered or kept[other].transcript == recording.transcript:
                absorbed = kept.pop(other)
                siblings.remove(other)
                place = min(place, other)
                recording = _at(recording, spans.union(_times(recording), _times(absorbed)))
            else:
                recording = _at(recording, spans.subtract(_times(recording), _times(kept[other])))
        else:
            kept[place] = recording
            siblings.append(place)
    return dict(sorted(kept.items()))


def overlap_warnings(recordings: Sequence[Recording], kept: Mapping[int, Recording]) -> list[str]:
    """One for each file that `without_overlaps` changed, which gave `kept`."""
    changed = (each.name for index, each in enumerate(recordings) if kept.get(index) is not each)
    return [
        f"{name}: it repeats itself in the list, and the same speech counts once"
        for name in dict.fromkeys(changed)
    ]


def _times(recording: Recording) -> tuple[Span, ...]:
    return recording.selection.spans or EVERYTHING


def _at(recording: Recording, times: tuple[Span, ...]) -> Recording:
    if times == _times(recording):
        return recording
    selection = replace(recording.selection, spans=times)
    return replace(recording, selection=replace(selection, description=selection.spelled))


def without_repeats(analyses: Sequence[Analysis]) -> tuple[dict[int, Analysis], list[Repeat]]:
    """What is left of each analysis, by index, and which ones repeat which.

    Of two copies the first is kept, unless the other is clearly longer.
    """
    if len(analyses) < 2:
        return dict(enumerate(analyses)), []
    are_copies = _copies(analyses)
    seconds = np.array([each.speech_seconds for each in analyses])
    is_excerpt = (are_copies & (seconds > CLEARLY_LONGER * seconds[:, None])).any(axis=1)
    excerpts = sorted(np.flatnonzero(is_excerpt).tolist(), key=lambda index: -seconds[index])
    kept: dict[int, Analysis] = {}
    repeats = []
    for index in [*np.flatnonzero(~is_excerpt).tolist(), *excerpts]:
        rest: Analysis | None = analyses[index]
        if originals := [other for other in kept if are_copies[index, other]]:
            rest = _new_speech(analyses[index], [analyses[other] for other in originals])
            repeats.append(Repeat(index, originals[0], is_whole=rest is None))
        if rest is not None:
            kept[index] = rest
    return dict(sorted(kept.items())), repeats


def _copies(analyses: Sequence[Analysis]) -> np.ndarray:
    """(analyses, analyses) bool. Scraps too short for a fingerprint are copies if identical."""
    pairs = np.column_stack(np.triu_indices(len(analyses), 1))
    copied = copied_pairs([fingerprint_speech([each]) for each in analyses], pairs)
    contents = np.array([hash((a.words.tobytes(), a.energy.tobytes())) for a in analyses])
    copied |= contents[pairs[:, 0]] == contents[pairs[:, 1]]
    matrix = np.zeros((len(analyses), len(analyses)), bool)
    matrix[tuple(pairs[copied].T)] = True
    return matrix | matrix.T


def _new_speech(analysis: Analysis, originals: Sequence[Analysis]) -> Analysis | None:
    """What lies before and after the stretch that each original has too, if it is enough."""
    if not analysis.has_audio:
        return None
    new: tuple[Span, ...] = EVERYTHING
    for original in originals:
        if not (shared := shared_spans(original, analysis)):
            return None
        new = spans.subtract(new, [(shared[0][0], shared[-1][1])])
    rest = analysis.crop(new)
    enough = max(MIN_SPEECH_SECONDS, MIN_NEW_SHARE * analysis.speech_seconds)
    return rest if rest.speech_seconds >= enough else None
