"""Speech detection with pyannote's segmentation network."""

from collections.abc import Sequence

import numpy as np

from idiovox.analysis import FRAME_RATE
from idiovox.frontend.acoustic.spectrum import HOP
from idiovox.recording import SAMPLE_RATE, Span
from idiovox.runtime.downloads import HubFile, fetch
from idiovox.runtime.sessions import session
from idiovox.runtime.threads import in_threads
from idiovox.spans import within

NETWORK_SHA256 = "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25"
NETWORK = HubFile(
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "733a93b6473d019a773298e08cefa686894b1854",
    NETWORK_SHA256,
)
WINDOW = 10 * SAMPLE_RATE
BATCH = 4  # windows, which then share each pass over the recurrent weights
STRIDE, RECEPTIVE_FIELD = 270, 991  # of the network's frames, in samples


def segmentation_labels(samples: np.ndarray) -> np.ndarray:
    """For each frame: 0 for no speech, 1 to 3 for one talker, 4 to 6 for two at once.

    Talkers are numbered afresh in each window of 10 s.
    """
    network = session(fetch(NETWORK), one_thread=True)
    segmentation = np.zeros(len(samples) // HOP, np.int8)

    def label(starts: Sequence[int]) -> None:
        # The last window reaches back.
        firsts = [max(0, min(start, len(samples) - WINDOW)) for start in starts]
        windows = np.zeros((len(starts), 1, WINDOW), np.float32)
        for window, first in zip(windows, firsts, strict=True):
            window[0, : len(samples)] = samples[first : first + WINDOW]
        (outputs,) = network.run(["logits"], {"input_values": windows})
        for logits, start, first in zip(outputs, starts, firsts, strict=True):
            classes = np.where(logits[:, 0] > np.log(0.5), 0, 1 + logits[:, 1:].argmax(axis=1))
            frames = np.arange(start // HOP, min(len(segmentation), (start + WINDOW) // HOP))
            nearest = np.rint(((frames + 0.5) * HOP - first - RECEPTIVE_FIELD / 2) / STRIDE)
            segmentation[frames] = classes[nearest.clip(0, len(classes) - 1).astype(int)]

    starts = range(0, len(segmentation) * HOP, WINDOW)
    in_threads(label, [starts[n : n + BATCH] for n in range(0, len(starts), BATCH)])
    return segmentation


def runs(mask: np.ndarray) -> np.ndarray:
    """(runs, 2): the start and end of each stretch of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def frames_within(spans: Sequence[Span], count: int) -> np.ndarray:
    return within(spans, (np.arange(count) + 0.5) / FRAME_RATE)


def sums_around(values: np.ndarray, frames: int) -> np.ndarray:
    """For each frame, the sum from `frames` before it to as many after."""
    total = np.pad(values, [(frames + 1, frames)] + [(0, 0)] * (values.ndim - 1)).cumsum(axis=0)
    return total[2 * frames + 1 :] - total[: len(values)]


def widened(mask: np.ndarray, frames: int) -> np.ndarray:
    return sums_around(mask, frames) > 0
