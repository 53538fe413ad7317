"""Standard output and error that can spell any text, and whose failure is never silent."""

import codecs
import io
import os
import sys
from typing import TextIO

_PLAIN = str.maketrans(
    {"“": '"', "”": '"', "‘": "'", "’": "'", "−": "-", "–": "-", "—": "-", "×": "x", "…": "..."}
)


def prepare_streams() -> None:
    """A closed stream is None, and print would then lose an answer, or put errors amid one."""
    if sys.stdout is None:  # writing to a file that is open for reading fails, as it should
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    codecs.register_error("idiovox", _respell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="idiovox")


def discard_unwritten(stream: TextIO) -> None:
    """Python would otherwise try again as it exits, print a traceback and change the exit code."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _respell(error: UnicodeError) -> tuple[str, int]:
    """Our own punctuation in ASCII, and escapes for anything else that the encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_PLAIN)
    return text.encode("ascii", "backslashreplace").decode(), error.end
