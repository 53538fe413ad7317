"""NIST CTM: one timed word a line."""

from pathlib import Path

from idiovox.formats.fields import parse_timed
from idiovox.formats.transcripts.nist import channel_numbers, lines_of, read_lines, require_fields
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
        # The long form goes on with a confidence, a token type and a speaker.
        speaker = more[2] if len(more) > 2 and more[2] not in ("NA", "<NA>", "null") else None
        span = parse_timed(start, duration, where)
        passages.append(Passage(word, span, speaker, channels[channel]))
    return passages
