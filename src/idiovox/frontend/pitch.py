"""Raw pitch from SwiftF0, on our frames."""

from functools import cache
from typing import Any

import numpy as np

from idiovox.frontend.spectrum import HOP
from idiovox.parallel import threads
from idiovox.recording import SAMPLE_RATE

RANGE_HERTZ = (50, 600)
TRACKER_HOP = 256
# Blocks that fit the processor's cache run twice as fast as the tracker's own 30 s ones.
BLOCK, CONTEXT = 500, 11  # in the tracker's frames


@cache
def _tracker() -> Any:
    from swift_f0 import SwiftF0

    return SwiftF0(threads(), spin=False)


def track_pitch(samples: np.ndarray, speech: np.ndarray) -> np.ndarray:
    """Hz for each frame, and 0 where it is unvoiced. Blocks with no speech are not tracked."""
    count = max(1, len(samples) // TRACKER_HOP)
    hertz, confidence = np.ones(count), np.zeros(count)
    for start in range(0, count, BLOCK):
        stop, first = min(start + BLOCK, count), max(0, start - CONTEXT)
        if speech[start * TRACKER_HOP // HOP : stop * TRACKER_HOP // HOP].any():
            block = samples[first * TRACKER_HOP : (stop + CONTEXT) * TRACKER_HOP]
            found = _tracker().detect(block, SAMPLE_RATE, *RANGE_HERTZ)
            hertz[start:stop] = found.pitch_hz[start - first : stop - first]
            confidence[start:stop] = found.confidence[start - first : stop - first]

    position = (np.arange(len(speech)) + 0.5) * HOP / TRACKER_HOP
    nearest = hertz[np.rint(position).clip(0, count - 1).astype(int)]
    between = np.interp(position, np.arange(count), hertz)
    # Interpolating across a jump would invent a pitch that neither neighbour has.
    pitch = np.where(np.abs(np.log(between / nearest)) < 0.04, between, nearest)
    voiced = np.interp(position, np.arange(count), confidence) >= 0.5
    return np.where(voiced, pitch, 0).astype(np.float32)
