"""SubRip (SRT) and WebVTT subtitles, which differ too little to need two readers."""

import html
import re
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.audio.reading import MAX_HOURS
from idiovox.formats.fields import parse_span
from idiovox.formats.transcripts.turns import speaker_named, take_speaker_labels
from idiovox.recording import Passage, Span
from idiovox.runtime.files import read_text

TIMING = re.compile(r"([\d:.,]++)\s*+-->\s*+([\d:.,]++)(?:\s.*)?")
_LIKE_TIMING = re.compile(r"-?\d[\d:.,]*+\s*+(?:--+>|[-–—>\s]++\d+:\d+[:.,][\d:.,]+$)")
_UNPADDED = re.compile(r"^\d:\d:\d+\.\d+ -->", re.MULTILINE)
_NOT_SAID = re.compile(r"NOTE(?:\s|$)|STYLE$|REGION$")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_NAME_LINE = re.compile(r"\((.{0,80})\)")
_MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_WORD_TIME = re.compile(r"<\d+:[\d:.]+>")
_INSTANT = 0.011  # seconds; YouTube shows each finished line once more, for 0.01


@dataclass
class _Cue:
    span: Span
    lines: list[str] = field(default_factory=list)


def read_subtitles(path: Path) -> list[Passage]:
    """One passage for each speaker in each cue."""
    text = read_text(path)
    is_webvtt = text.lstrip().startswith("WEBVTT")
    is_teams = bool(_UNPADDED.search(text))
    cues = _cues(text, path, is_teams)
    if not (cues or is_webvtt):
        raise InputError(f"{path}: no subtitles found; expected times such as 00:01.0 --> 00:02.5")
    if is_teams and not is_webvtt and all(len(cue.lines) > 1 for cue in cues):
        for cue in cues:  # its documents put the name on a line of its own
            cue.lines[0] = f"<v {cue.lines[0]}>"
    _tag_bracketed_names(cues)
    instants = sum(cue.span[1] - cue.span[0] < _INSTANT for cue in cues)
    if _WORD_TIME.search(text) or 4 * instants > len(cues):
        _drop_rolled_lines(cues)
    lines = [passage for cue in _join_highlights(cues) for passage in _passages(cue)]
    if not any(line.speaker for line in lines):
        lines = take_speaker_labels(lines)
    passages = [
        Passage(" ".join(line.text for line in run).strip(), span, speaker)
        for (span, speaker), run in groupby(lines, lambda line: (line.span, line.speaker))
    ]
    # No recording is this long, so these are times of day, or a broadcaster's time code.
    if cues and cues[0].span[0] >= MAX_HOURS * 3600:
        return [replace(passage, span=None) for passage in passages]
    return passages


def _cues(text: str, path: Path, is_teams: bool) -> list[_Cue]:
    """Text runs on to the next times, past blank lines, which many converters leave in a cue."""
    lines = [line.strip() for line in text.split("\n")]
    is_numbered = next(filter(None, lines), "").isdigit()
    cues: list[_Cue] = []
    said: list[str] = []
    is_note = False
    before = two_before = ""
    for number, line in enumerate(lines, 1):
        is_second = before and not two_before  # of the lines since a blank one
        if _LIKE_TIMING.match(line):
            is_counter = said and said[-1].isdigit() and (is_numbered or before)
            if is_counter or (said and is_second and not is_note):
                said.pop()  # this cue's number or name
            cues.append(_Cue(_span(line, f"{path}, line {number}", is_teams)))
            said, is_note = cues[-1].lines, False
        elif line and is_numbered and is_second and before.isdigit():
            raise InputError(f"{path}, line {number}: this subtitle has a number but no times")
        elif line:
            if not before:
                is_note = not is_numbered and bool(_NOT_SAID.match(line))
            if not is_note:
                said.append(line)
        two_before, before = before, line
    return cues


def _span(line: str, where: str, is_teams: bool) -> Span:
    timing = TIMING.fullmatch(line)
    if not timing:
        raise InputError(f"{where}: expected times such as 00:00:01,000 --> 00:00:02,500")
    start, end = (time.replace(",", ".") for time in timing.groups())
    if is_teams:  # it pads nothing, not even milliseconds: 0:0:2.90 is 2.09 s
        start, end = (re.sub(r"(?<=\.)\d+", lambda ms: ms[0].zfill(3), t) for t in (start, end))
    return parse_span(start, end, where)


def _tag_bracketed_names(cues: list[_Cue]) -> None:
    """Meet's captions put `(Name)` on a line above the speech, where a film's put `(laughs)`."""
    named = [cue for cue in cues if len(cue.lines) > 1 and _NAME_LINE.fullmatch(cue.lines[0])]
    if len(named) < max(2, 0.9 * len(cues)):
        return
    for cue in cues:
        for index, line in enumerate(cue.lines):
            if match := _NAME_LINE.fullmatch(line):
                cue.lines[index] = f"<v {match[1]}>"
            elif line == "-":  # between two speakers
                cue.lines[index] = ""


def _drop_rolled_lines(cues: list[_Cue]) -> None:
    """Automatic captions open each cue with the line that ended the one before."""
    previous = None
    for cue in cues:
        lines = [line for line in cue.lines if _words(line)]
        is_repeat = lines and _words(lines[0]) == previous and not _WORD_TIME.search(lines[0])
        previous = _words(lines[-1]) if lines else None
        if is_repeat:
            cue.lines = lines[1:]


def _join_highlights(cues: list[_Cue]) -> list[_Cue]:
    """Whisper can write a cue once for each of its words, with that word underlined."""
    joined = cues[:1]
    for before, cue in pairwise(cues):
        old, new = " ".join(before.lines), " ".join(cue.lines)
        is_marked = any(tag in old + new for tag in ("<u>", "<font"))
        if (
            is_marked
            and cue.span[0] - before.span[1] < _INSTANT
            and old != new
            and _words(old) == _words(new)
        ):
            joined[-1] = _Cue((joined[-1].span[0], max(joined[-1].span[1], cue.span[1])), cue.lines)
        else:
            joined.append(cue)
    return joined


def _passages(cue: _Cue) -> list[Passage]:
    passages, speaker = [], None
    for line in cue.lines:
        for index, part in enumerate(_VOICE.split(line)):
            if index % 2:
                speaker = speaker_named(html.unescape(part))
            elif words := _words(part):
                passages.append(Passage(words, cue.span, speaker))
    return passages


def _words(marked_up: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", marked_up)).split())
