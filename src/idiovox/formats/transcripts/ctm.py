"""NIST CTM: one timed word a line."""

from pathlib import Path

from idiovox.formats.transcripts.nist import (
    channel_numbers,
    lines_of,
    parse_timed,
    read_lines,
    require_fields,
)
from idiovox.recording import Passage


def read_ctm(path: Path, recording: Path | None = None) -> list[Passage]:
    lines = read_lines(path)
    require_fields(lines, "recording channel start duration word")
    lines = lines_of(recording, lines, 0, path)
    channels = channel_numbers(fields[1] for _, fields in lines)
    passages = []
    is_alternative = False
    for where, (_, channel, start, duration, word, *more) in lines:
        if word.upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):  # we keep the first reading
            is_alternative = word.upper() == "<ALT>"
            continue
        if is_alternative or word == "@":
            continue
        span = parse_timed(start, duration, where)
        passages.append(Passage(word, span, _speaker(more), channels[channel]))
    return passages


def _speaker(after_word: list[str]) -> str | None:
    """The long form goes on with a confidence, a token type and a speaker."""
    match after_word:
        case [_, _, speaker, *_] if speaker not in ("NA", "<NA>", "null"):
            return speaker
    return None
