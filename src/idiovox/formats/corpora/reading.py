"""Corpora of every kind: a manifest, a Kaldi data directory or a folder."""

from collections import Counter
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.corpora.folder import read_folder
from idiovox.formats.corpora.kaldi import read_kaldi
from idiovox.formats.corpora.manifest import read_manifest, write_manifest
from idiovox.formats.fields import listed
from idiovox.recording import Entry

__all__ = ["read_corpus", "write_manifest"]


def read_corpus(path: Path) -> list[Entry]:
    """List a corpus without opening its recordings, so a missing one is no error yet."""
    try:
        if not path.is_dir():
            entries = read_manifest(path)
        elif (path / "wav.scp").exists():
            entries = read_kaldi(path)
        else:
            entries = read_folder(path)
    except OSError as error:
        raise InputError(f"{error.filename or path}: can't read it: {error.strerror}") from error
    if not entries:
        raise InputError(f"{path}: the corpus holds no recordings")
    counts = Counter(entry.id for entry in entries)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"{path}: each id must be used once, but these repeat: {listed(repeated)}")
    return entries
