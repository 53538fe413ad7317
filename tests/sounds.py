"""Audio files of many kinds, made from samples at 16 kHz."""

import av
import numpy as np
import soundfile
import soxr


def save(path, samples, rate=16000, subtype="PCM_16", kind="WAV"):
    samples = samples if rate == 16000 else soxr.resample(samples, 16000, rate)
    with path.open("wb") as file:
        soundfile.write(file, samples, rate, subtype, format=kind)
    return path


def encode(path, samples, codec, rate=48000, *, video=False, start=0, gap=(0, 0), options=None):
    """The sound begins at `start` seconds, and its packets within `gap` are left out."""
    with av.open(str(path), "w", options=options) as container:
        packets = []
        if video:
            picture = container.add_stream("mpeg4", rate=1, width=16, height=16)
            black = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), "u1"), "rgb24")
            packets += [*picture.encode(black), *picture.encode()]
        if codec:
            stream = container.add_stream(codec, rate=rate, layout="mono")
            stream.codec_context.bit_rate = 48000
            resampled = soxr.resample(samples.astype("f4"), 16000, rate)
            frame = av.AudioFrame.from_ndarray(resampled[None], "fltp", "mono")
            frame.sample_rate, frame.pts = rate, start * rate
            coded = [*stream.encode(frame), *stream.encode()]
            packets += [each for each in coded if not gap[0] < each.pts * each.time_base < gap[1]]
        container.mux(packets)
    return path
