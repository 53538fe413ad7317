"""SubRip (SRT) and WebVTT subtitles, which differ too little to need two readers."""

import html
import re
from itertools import groupby
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import parse_span
from idiovox.formats.files import read_text
from idiovox.formats.plain import take_speaker_labels
from idiovox.recording import Passage, Span

_TIMING = re.compile(r"([\d:.,]+)\s*-->\s*([\d:.,]+)(?:\s.*)?")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_WORD_TIME = re.compile(r"<\d+:[\d:.]+>")


def read_subtitles(path: Path) -> list[Passage]:
    """One passage for each speaker in each cue."""
    text = read_text(path)
    cues = _cues(text, path)
    if not cues and not text.lstrip().startswith("WEBVTT"):
        raise InputError(f"{path}: no subtitles found; expected times such as 00:01.0 --> 00:02.5")
    is_rolling = bool(_WORD_TIME.search(text))  # automatic captions show the last line again
    passages = []
    previous = None
    for span, lines in cues:
        speaker = None
        for line in lines:
            for index, part in enumerate(_VOICE.split(line)):
                if index % 2:
                    speaker = html.unescape(part).strip()
                elif words := " ".join(html.unescape(_MARKUP.sub("", part)).split()):
                    if not (is_rolling and words == previous and not _WORD_TIME.search(part)):
                        passages.append(Passage(words, span, speaker))
                    previous = words
    if not any(passage.speaker for passage in passages):
        passages = take_speaker_labels(passages)
    return _join_lines(passages)


def _cues(text: str, path: Path) -> list[tuple[Span, list[str]]]:
    cues: list[tuple[Span, list[str]]] = []
    lines: list[str] = []  # of the open cue; between cues, text that nobody says
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip() if lines else line.strip() or line  # a cue may open with a blank
        if "-->" in line:
            where = f"{path}, line {number}"
            timing = _TIMING.fullmatch(line)
            if not timing:
                raise InputError(f"{where}: expected times such as 00:00:01,000 --> 00:00:02,500")
            if lines and lines[-1].isdigit():  # this cue's number, with no blank line before it
                lines.pop()
            start, end = (time.replace(",", ".") for time in timing.groups())
            lines = []
            cues.append((parse_span(start, end, where), lines))
        elif line:
            lines.append(line)
        else:
            lines = []
    return cues


def _join_lines(passages: list[Passage]) -> list[Passage]:
    runs = groupby(passages, lambda passage: (passage.span, passage.speaker))
    return [Passage(" ".join(line.text for line in lines).strip(), *key) for key, lines in runs]
