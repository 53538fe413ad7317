"""Audio files of any common kind."""

from pathlib import Path

import av
import numpy as np
import soxr

from idiovox.recording import SAMPLE_RATE


def read_audio(path: Path) -> np.ndarray:
    """Decode a file to float32 samples at SAMPLE_RATE, shaped (samples, channels)."""
    with path.open("rb") as file, av.open(file, options={"protocol_whitelist": "none"}) as container:
        stream = container.streams.audio[0]
        to_float = av.AudioResampler(format="fltp", frame_size=65536)
        frames = [*container.decode(stream), None]
        blocks = [block.to_ndarray() for frame in frames for block in to_float.resample(frame)]
        return soxr.resample(np.concatenate(blocks, axis=1).T, stream.rate, SAMPLE_RATE)
