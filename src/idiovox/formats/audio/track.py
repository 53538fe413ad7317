"""A container's sound track, decoded frame by frame and kept on the file's own clock."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from idiovox.errors import InputError
from idiovox.formats.audio.completeness import Completeness

if TYPE_CHECKING:
    from av import AudioFrame, AudioStream
    from av.container import InputContainer

Warn = Callable[[str], object]

_SLACK = 0.2  # seconds by which a time stamp may be off, through rounding or a codec's delay
_MAX_GAP = 600  # seconds; a longer jump is a clock that was set anew
_MIN_SHORTFALL = 0.5  # seconds
_MAX_BAD_PACKETS = 10
_SCRAP_BYTES = 7
_AMR_PACKETS_A_SECOND = 50


class _Gap(NamedTuple):
    start: float
    seconds: float


def timed_frames(
    container: "InputContainer",
    stream: "AudioStream",
    name: str,
    completeness: Completeness,
    warn: Warn,
) -> Iterator["AudioFrame"]:
    """Silence fills a late start and any gap, so that times are those that a player shows."""
    import av

    clock = (container.start_time or 0) / av.time_base
    first = None
    seconds = 0.0
    filled: list[_Gap] = []
    doubted: list[float] = []
    for frame, follows_damage in _decoded(container, stream):
        first = first or frame
        if _shape(frame) != _shape(first):
            raise InputError(
                f"{name}: its sample rate or its channels change at {seconds:.0f} s; "
                "convert it to WAV"
            )
        gap = 0 if frame.time is None else frame.time - clock
        if _SLACK < gap <= _MAX_GAP:
            filled.append(_Gap(seconds, gap))
            yield from _silence(frame, gap)
            seconds += gap
        elif seconds and (follows_damage or gap > _MAX_GAP):
            doubted.append(seconds)
        length = frame.samples / frame.sample_rate
        clock += length + (gap if abs(gap) > _SLACK else 0)
        seconds += length
        yield frame

    if filled and filled[0].start == 0:
        late = filled.pop(0).seconds
        warn(f"its sound starts {late:.1f} s late, and times count from the start of the file")
    if filled:
        lost = sum(each.seconds for each in filled)
        warn(f"{lost:.1f} s of its sound is missing, first at {filled[0].start:.0f} s")
    if doubted:
        warn(f"it is damaged or joined at {doubted[0]:.0f} s, so later times may be off")
    promised = _stated_seconds(container, stream) or seconds / completeness.share_held
    if promised - max(seconds, clock) > _MIN_SHORTFALL:
        warn(
            f"it is cut short or damaged, as it holds {seconds:.1f} s of a stated {promised:.1f} s"
        )
    elif completeness.lacks_end_mark:
        warn(
            f"it is cut short or was never closed, as it stops at {seconds:.1f} s with no end mark"
        )


def _stated_seconds(container: "InputContainer", stream: "AudioStream") -> float | None:
    """The length, where a header holds it. Elsewhere FFmpeg guesses it from the bit rate."""
    import av

    kind = container.format.name.partition(",")[0]
    if kind == "matroska" and len(container.streams) == 1:
        return (container.duration or 0) / av.time_base
    # An MP3 starts after 0 only if it has the tag that also counts its frames.
    is_counted_mp3 = kind == "mp3" and stream.start_time
    if is_counted_mp3 or kind in ("avi", "flac", "mov", "nistsphere"):
        return float((stream.duration or 0) * (stream.time_base or 0))
    return None


def _decoded(
    container: "InputContainer", stream: "AudioStream"
) -> Iterator[tuple["AudioFrame", bool]]:
    """Each frame, and whether the packet before it had to be skipped."""
    import av

    codec, bad_packets, skipped = stream.codec_context, 0, False
    for packet in container.demux(stream):
        try:
            frames = stream.decode(packet)
        except MemoryError:  # the packet is sound, so skipping it would lose speech
            raise
        except av.FFmpegError:
            if packet.size > _SCRAP_BYTES or not codec.name.startswith("amr"):
                bad_packets, skipped = bad_packets + 1, True  # often only a tag, or padding
                if bad_packets > _MAX_BAD_PACKETS:
                    raise
                continue
            # AMR codes silence in packets of a few bytes, which older FFmpeg can't decode.
            silence = np.zeros((1, codec.sample_rate // _AMR_PACKETS_A_SECOND), np.float32)
            kind = codec.format.name if codec.format else "flt"
            frames = [av.AudioFrame.from_ndarray(silence, kind, "mono")]
            frames[0].sample_rate = codec.sample_rate
        for frame in frames:
            yield frame, skipped
            skipped = False


def _shape(frame: "AudioFrame") -> tuple[int, int]:
    return frame.sample_rate, frame.layout.nb_channels


def _silence(like: "AudioFrame", seconds: float) -> Iterator["AudioFrame"]:
    import av

    count, most = round(seconds * like.sample_rate), 65_536
    for start in range(0, count, most):
        frame = av.AudioFrame(like.format.name, like.layout, min(most, count - start))
        frame.sample_rate = like.sample_rate
        for plane in frame.planes:
            plane.update((b"\x80" if like.format.bits == 8 else b"\0") * plane.buffer_size)
        yield frame
