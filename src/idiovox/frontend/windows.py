"""Speaker embeddings of short windows of speech, so that any crop of an analysis has its own."""

import hashlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis, Embeddings
from idiovox.frontend.source import Source
from idiovox.runtime.arrays import Arrays

MIN_FRAMES = FRAME_RATE


def with_window_embeddings(
    analysis: Analysis,
    source: Source,
    name: str,
    window_frames: int,
    key: tuple[object, ...],
    embed: Callable[[list[np.ndarray]], list[np.ndarray]],
) -> Analysis:
    """Windows hold the selected phones alone, so no pause and no other speaker.

    `embed` takes each window's frames in the recording, and `key` is all else that it depends on.
    """
    frames = analysis.speech_frames + analysis.first_frame
    if len(frames) < MIN_FRAMES:
        return analysis
    windows = np.array_split(frames, max(round(len(frames) / window_frames), 1))

    def compute() -> Arrays:
        return {"rows": np.stack(embed(windows))}

    chosen = hashlib.sha256(frames.astype(np.int64).data).hexdigest()
    rows = source.cache.get("embedding", (*key, source.identity, chosen), compute)["rows"]
    middles = np.array([[window[len(window) // 2] + 0.5] for window in windows]) / FRAME_RATE
    return replace(analysis, embeddings=(*analysis.embeddings, Embeddings(name, rows, middles)))
