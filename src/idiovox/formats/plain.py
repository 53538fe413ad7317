"""Plain text: as people type it, or with times in front, as Fisher and Switchboard have."""

import re
from dataclasses import replace
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import channel_number, parse_span, quoted
from idiovox.formats.files import numbered_lines, read_text
from idiovox.recording import Passage

_CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:\.\d+)?"
_SECONDS = r"\d+(?:\.\d+)?"
_NAME = r"[^\W\d_][\w.'’-]{0,30}(?: [A-ZÀ-Þ\d#][\w.'’-]{0,30}){0,3}"
_TIMED_LAYOUTS = (
    # Switchboard
    rf"sw\d+(?P<side>[AB])\S*\s+(?P<start>{_SECONDS})\s+(?P<end>{_SECONDS})(?P<text>\s.*|$)",
    # Fisher and CallHome
    rf"(?P<start>{_SECONDS})\s+(?P<end>{_SECONDS})\s+(?P<speaker>(?P<side>[AB])\d?):(?P<text>.*)",
    # Audacity's labels
    r"(?P<start>\d+\.\d+)\s+(?P<end>\d+\.\d+)(?P<text>\s.*|$)",
    # What Whisper prints
    rf"\[(?P<start>{_CLOCK}) +-+> +(?P<end>{_CLOCK})\](?P<text>.*)",
    # TIMIT and HTK count in units that the file doesn't state, so their times are dropped.
    r"\d+\s+\d{4,}(?P<text>\s.*)",
)
_LABEL = re.compile(rf"(?:>> ?|- )?({_NAME}|\[{_NAME}\]) ?(?:[(\[]{_CLOCK}[)\]] ?)?:(?:\s+|$)")
_HEADING = re.compile(rf"({_NAME})(?:\s{{2,}}|\t){_CLOCK}")  # `Speaker 1  0:03`, on its own line
_STAMP = re.compile(rf"^(?:[(\[]{_CLOCK}[)\]]|\d+:\d\d:\d\d(?:\.\d+)?|{_CLOCK}$)[\s-]*")


def read_plain(path: Path) -> list[Passage]:
    """One passage a line."""
    lines = [line for line in numbered_lines(read_text(path)) if not line[1].startswith("# ")]
    for layout in map(re.compile, _TIMED_LAYOUTS):
        if 2 * sum(bool(layout.fullmatch(line)) for _, line in lines) > len(lines):
            timed = [_timed(line, layout, f"{path}, line {number}") for number, line in lines]
            return timed if "side" in layout.groupindex else take_speaker_labels(timed)
    texts = (_STAMP.sub("", line) for _, line in lines)
    texts = (f"{match[1]}:" if (match := _HEADING.fullmatch(text)) else text for text in texts)
    return take_speaker_labels([Passage(text) for text in texts if text])


def take_speaker_labels(passages: list[Passage]) -> list[Passage]:
    """Move labels such as `Anna:` from the text to the speaker, who talks until the next label."""
    labels = [_LABEL.match(passage.text) for passage in passages]
    count = sum(map(bool, labels))
    # Prose too may open a line with a word and a colon, but seldom.
    if not (count and (labels[0] or count >= max(2, len(passages) / 10))):
        return passages
    speaker = None
    names: dict[str, str] = {}
    labelled = []
    for passage, label in zip(passages, labels, strict=True):
        if label:
            name = label[1].strip("[]")
            speaker = names.setdefault(name.casefold(), name)
        text = _STAMP.sub("", passage.text[label.end() :]) if label else passage.text
        labelled.append(replace(passage, text=text, speaker=speaker))
    return labelled


def _timed(line: str, layout: re.Pattern[str], where: str) -> Passage:
    match = layout.fullmatch(line)
    if not match:
        raise InputError(f"{where}: {quoted(line)} doesn't start with times, as the other lines do")
    parts = match.groupdict()
    span = parse_span(parts["start"], parts["end"], where) if "start" in parts else None
    side = parts.get("side", "")
    speaker = parts.get("speaker", side) or None
    return Passage(parts["text"].strip(), span, speaker, channel_number(side))
