"""NIST STM: one timed segment a line, with its speaker."""

import re
from pathlib import Path

from idiovox.formats.fields import parse_span
from idiovox.formats.transcripts.nist import (
    channel_numbers,
    lines_of,
    parse_seconds,
    read_lines,
    require_fields,
)
from idiovox.recording import Passage

_SUBSET_LABELS = re.compile(r"^<[^<>]*> ?")
_ALTERNATIVES = re.compile(r"\{([^{}/]*)/[^{}]*\}")  # `{ um / uh / @ }`, where @ is no word
_MAX_NESTING = 5
_NOBODY = frozenset({"inter_segment_gap", "excluded_region"})


def read_stm(path: Path, recording: Path | None = None) -> list[Passage]:
    lines = read_lines(path)
    require_fields(lines, "recording channel speaker start end")
    lines = lines_of(recording, lines, 0, path)
    channels = channel_numbers(fields[1] for _, fields in lines)
    passages = []
    for where, (_, channel, speaker, start, end, *words) in lines:
        text = _SUBSET_LABELS.sub("", " ".join(words))
        for _ in range(_MAX_NESTING):
            text = _ALTERNATIVES.sub(lambda match: match[1].strip("@ "), text)
        if text.lower() == "ignore_time_segment_in_scoring" or speaker.lower() in _NOBODY:
            continue
        span = parse_span(start, end, where, parse_seconds)
        passages.append(Passage(text, span, speaker, channels[channel]))
    return passages
