"""The JSON that Whisper and its kin write: WhisperX, faster-whisper, whisper.cpp, Transformers."""

import json
import math
from itertools import groupby
from pathlib import Path
from typing import Any

from idiovox.errors import InputError
from idiovox.formats.transcripts.turns import speaker_named
from idiovox.recording import Passage, Span
from idiovox.runtime.files import read_text

_WINDOW = 30.0  # seconds that Whisper hears at once


def read_whisper(path: Path) -> list[Passage]:
    """One passage a segment, or a turn within it. Whisper's word times are too rough to keep."""
    text = read_text(path)
    try:
        match json.loads(text):
            case {"segments": list(segments)} | list(segments):
                return [passage for segment in segments for passage in _turns(segment)]
            case {"transcription": list(segments)}:
                return [_from_whisper_cpp(segment) for segment in segments]
            case {"speakers": [{"timestamp": _}, *_] as chunks} | {"chunks": [_, *_] as chunks}:
                return [_from_transformers(chunk) for chunk in chunks]
            case {"text": str(words)}:
                return [Passage(words.strip())]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from error
    except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError):
        pass
    raise InputError(
        f"{path}: this is not Whisper's JSON, which has 'segments' with 'start', 'end' and 'text'"
    )


def _turns(segment: dict[str, Any]) -> list[Passage]:
    span = _span(segment.get("start"), segment.get("end"))
    # Older faster-whisper dumps each word as a list, which names no speaker.
    words = [word for word in segment.get("words") or [] if not isinstance(word, list)]
    speaker = segment.get("speaker")
    speakers = []
    for word in words:  # WhisperX leaves numerals with no time and no speaker
        speaker = word.get("speaker", speaker)
        speakers.append(speaker)
    if len(set(speakers)) <= 1:
        return [Passage(segment["text"].strip(), span, _name(speaker))]
    turns = []
    for speaker, run in groupby(zip(speakers, words, strict=True), lambda pair: pair[0]):
        said = [word for _, word in run]
        timed = [each for word in said if (each := _span(word.get("start"), word.get("end")))]
        extent = _span(timed[0][0], timed[-1][1]) if timed else span
        turns.append(
            Passage(" ".join(word["word"].strip() for word in said), extent, _name(speaker))
        )
    return turns


def _from_whisper_cpp(segment: dict[str, Any]) -> Passage:
    span = _span(segment["offsets"]["from"] / 1000, segment["offsets"]["to"] / 1000)
    return Passage(segment["text"].strip(), span, _name(segment.get("speaker")))


def _from_transformers(chunk: dict[str, Any]) -> Passage:
    start, end = chunk["timestamp"]  # the last has no end if the audio stops in mid-sentence
    span = _span(start, start + _WINDOW if end is None and start is not None else end)
    return Passage(chunk["text"].strip(), span, _name(chunk.get("speaker")))


def _name(speaker: object) -> str | None:
    return None if speaker is None else speaker_named(str(speaker))


def _span(start: float | None, end: float | None) -> Span | None:
    if start is None or end is None or not 0 <= float(start) <= float(end) < math.inf:
        return None
    return float(start), float(end)
