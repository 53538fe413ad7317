"""Which pairs of fingerprints share speech, and where."""

from collections.abc import Sequence

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.copies.fingerprint import GAP, Fingerprint, fingerprint_speech
from idiovox.frontend.copies.matching import Timeline, index_shapes, repeated_frames, share_speech
from idiovox.recording import Span
from idiovox.spans import union

MARGIN = 0.5  # seconds; a match stops at a landmark, short of where the repeated speech does


def copied_pairs(fingerprints: Sequence[Fingerprint], pairs: np.ndarray) -> np.ndarray:
    """For (trials, 2) indices into `fingerprints`, whether the two sides share speech.

    A pair's answer depends neither on its order nor on the other pairs.
    """
    if not len(pairs):
        return np.zeros(0, bool)
    # The search isn't symmetric, so the larger of two is always the one that is indexed.
    used = sorted(np.unique(pairs).tolist(), key=lambda n: fingerprints[n].rank, reverse=True)
    places = np.zeros(len(fingerprints), np.int64)
    places[used] = np.arange(len(used))
    ranked, pairs = [fingerprints[n] for n in used], np.sort(places[pairs], axis=1)

    copied = share_speech(_timeline(ranked), pairs, np.argsort(pairs[:, 0]))
    texts = [set(each.texts.tolist()) for each in ranked]
    written = np.array([bool(each) for each in texts])[pairs].all(axis=1)
    copied[written] |= np.array([bool(texts[a] & texts[b]) for a, b in pairs[written]], bool)
    return copied


def is_copy(a: Analysis, b: Analysis) -> bool:
    """Whether they share about 2 s of speech or more, however it was coded, cut or stretched.

    Two readings of one text are no copies. Transcripts alone are when their words are the same.
    """
    fingerprints = [fingerprint_speech([a]), fingerprint_speech([b])]
    return bool(copied_pairs(fingerprints, np.array([[0, 1]]))[0])


def shared_spans(a: Analysis, b: Analysis) -> tuple[Span, ...]:
    """The times in `b`'s recording, in seconds, that repeat speech of `a`, with a margin."""
    source, repeat = fingerprint_speech([a]), fingerprint_speech([b])
    timeline = _timeline([repeat, source])
    frames = repeated_frames(timeline, index_shapes(timeline, 1), 0, np.iinfo(np.int64).max)
    times = b.seconds(np.array(frames).reshape(-1, 2) - GAP).tolist()
    return union((max(first - MARGIN, 0), last + MARGIN) for first, last in times)


def _timeline(fingerprints: Sequence[Fingerprint]) -> Timeline:
    grains = [each.by_frame(each.grain) for each in fingerprints]
    starts = np.cumsum([0, *map(len, grains)])
    landmarks = [each.landmarks.astype(np.int64) + starts[n] for n, each in enumerate(fingerprints)]
    return Timeline(
        np.cumsum([0, *map(len, landmarks)]),
        np.concatenate(landmarks),
        np.concatenate([each.shapes for each in fingerprints]),
        np.concatenate(grains),
        np.concatenate([each.by_frame(each.melody) for each in fingerprints]),
    )
