"""Plain text: typed, saved from a meeting, or with times in front as in Fisher and Switchboard."""

import re
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.fields import channel_number, parse_span, quoted
from idiovox.formats.transcripts.clocks import CLOCK, without_clocks
from idiovox.formats.transcripts.meetings import find_headings, without_notices
from idiovox.formats.transcripts.subtitles import TIMING, read_subtitles
from idiovox.formats.transcripts.turns import take_speaker_labels
from idiovox.recording import Passage
from idiovox.runtime.files import numbered_lines, read_text

_SECONDS = r"\d+(?:\.\d+)?"
_TIMED_LAYOUTS = (
    # Switchboard
    rf"sw\d+(?P<side>[AB])\S*\s+(?P<start>{_SECONDS})\s+(?P<end>{_SECONDS})(?P<text>\s.*|$)",
    # Fisher and CallHome
    rf"(?P<start>{_SECONDS})\s+(?P<end>{_SECONDS})\s+(?P<speaker>(?P<side>[AB])\d?):(?P<text>.*)",
    # Audacity's labels
    r"(?P<start>\d+\.\d+)\s+(?P<end>\d+\.\d+)(?P<text>\s.*|$)",
    # What Whisper and faster-whisper print
    rf"\[(?P<start>{CLOCK}) +-+> +(?P<end>{CLOCK})\](?P<text>.*)",
    rf"\[ *(?P<start>{_SECONDS})s +-+> +(?P<end>{_SECONDS})s\](?P<text>.*)",
    # TIMIT and HTK count in units that the file doesn't state, so their times are dropped.
    r"\d+\s+\d{4,}(?P<text>\s.*)",
)
_COINAGE = re.compile(r"\{([^{}\s]+)\}")


def read_plain(path: Path) -> list[Passage]:
    """One passage a line."""
    text = read_text(path).replace("\xa0", " ").replace("\u202f", " ")
    numbered = [(n, line) for n, line in numbered_lines(text) if not line.startswith("# ")]
    lines = [line for _, line in numbered]
    if any(TIMING.fullmatch(line) for line in lines[:10]):
        return read_subtitles(path)
    for layout in map(re.compile, _TIMED_LAYOUTS):
        if 2 * sum(bool(layout.fullmatch(line)) for line in lines) > len(lines):
            timed = [_timed(line, layout, f"{path}, line {number}") for number, line in numbered]
            return timed if "side" in layout.groupindex else take_speaker_labels(timed)
    spoken = _untimed(without_notices(lines))
    # Without speakers it is no meeting, and what looked like a notice was said.
    return spoken if any(passage.speaker for passage in spoken) else _untimed(lines)


def _untimed(lines: list[str]) -> list[Passage]:
    headings = find_headings(lines)
    texts = without_clocks(lines)
    kept = [index for index, text in enumerate(texts) if text or index in headings]
    return take_speaker_labels(
        [Passage(texts[index]) for index in kept],
        {place: headings[index] for place, index in enumerate(kept) if index in headings},
    )


def _timed(line: str, layout: re.Pattern[str], where: str) -> Passage:
    match = layout.fullmatch(line)
    if not match:
        raise InputError(f"{where}: {quoted(line)} doesn't start with times, as the other lines do")
    parts = match.groupdict()
    span = parse_span(parts["start"], parts["end"], where) if "start" in parts else None
    side = parts.get("side", "")
    speaker = parts.get("speaker", side) or None
    # Switchboard puts made-up words in braces, where other corpora put noises.
    text = _COINAGE.sub(r"\1", parts["text"]) if line.startswith("sw") else parts["text"]
    return Passage(text.strip(), span, speaker, channel_number(side))
