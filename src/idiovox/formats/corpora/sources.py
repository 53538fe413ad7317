"""The text files that a corpus is read from, which no output may replace."""

from collections.abc import Sequence
from pathlib import Path

from idiovox.formats.corpora.folder import chapter_transcript
from idiovox.formats.transcripts.reading import transcript_beside
from idiovox.recording import Entry

KALDI_FILES = ("wav.scp", "segments", "text", "utt2spk", "spk2gender")


def text_files(corpus: Path, entries: Sequence[Entry]) -> list[Path]:
    """Its Kaldi tables and its transcripts. Some of those named may not exist."""
    files: list[object] = [corpus / name for name in KALDI_FILES]
    for recording in (entry.recording for entry in entries):
        if recording.path:
            files += [recording.path, recording.transcript, transcript_beside(recording.path)]
            files.append(chapter_transcript(recording.path))
    return [file for file in files if isinstance(file, Path)]
