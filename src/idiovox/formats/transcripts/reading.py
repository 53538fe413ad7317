"""Transcripts of every kind, told apart by their suffix."""

from collections.abc import Callable
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.transcripts.ctm import read_ctm
from idiovox.formats.transcripts.pauses import is_pause
from idiovox.formats.transcripts.plain import read_plain
from idiovox.formats.transcripts.stm import read_stm
from idiovox.formats.transcripts.subtitles import read_subtitles
from idiovox.formats.transcripts.textgrid import read_textgrid
from idiovox.formats.transcripts.whisper import read_whisper
from idiovox.recording import Passage

# In order of preference. A TextGrid comes last: it may only mark turns, or be our own output.
_READERS: dict[str, Callable[..., list[Passage]]] = {
    ".ctm": read_ctm,
    ".stm": read_stm,
    ".lab": read_plain,
    ".json": read_whisper,
    ".vtt": read_subtitles,
    ".srt": read_subtitles,
    ".txt": read_plain,
    ".text": read_plain,
    ".textgrid": read_textgrid,
}


def is_transcript(path: Path) -> bool:
    return path.suffix.lower() in _READERS


def read_transcript(path: Path, audio: Path | None = None) -> tuple[Passage, ...]:
    """The passages that hold any text, in the order spoken. A CTM or STM may cover other audio."""
    if not is_transcript(path):
        raise InputError(f"{path}: a transcript's name must end in one of {', '.join(_READERS)}")
    read = _READERS[path.suffix.lower()]
    found = read(path, audio) if read in (read_ctm, read_stm) else read(path)
    passages = [passage for passage in found if not is_pause(passage.text)]
    if all(passage.span for passage in passages):
        passages.sort(key=lambda passage: passage.span[0] if passage.span else 0.0)
    return tuple(passages)


def transcript_beside(audio_path: Path) -> Path | None:
    """The preferred transcript with the same stem, if there is one."""
    for suffix in _READERS:
        usual = suffix.replace("textgrid", "TextGrid")
        for spelling in dict.fromkeys((usual, suffix, suffix.upper(), suffix.title())):
            candidate = audio_path.parent / (audio_path.stem + spelling)
            try:
                if candidate.is_file():
                    return candidate
            except OSError:  # such as a name too long to exist
                continue
    return None
