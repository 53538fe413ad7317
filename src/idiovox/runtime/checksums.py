"""The SHA-256 of a large file, remembered between runs for as long as the file is untouched."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from idiovox.errors import InputError
from idiovox.runtime.cache import cache_folder
from idiovox.runtime.files import read_text, reading, write_text


def checksum(path: Path) -> str:
    notes = cache_folder().with_name("checksums")
    with reading(path):
        note = notes / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
        status = path.stat()
        # Any write moves ctime, and no program can set it back.
        state = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        with suppress(InputError):
            noted_state, _, digest = read_text(note).partition("\n")
            if noted_state == state:
                return digest
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    with suppress(InputError, OSError):  # the cache may be read-only
        notes.mkdir(0o700, parents=True, exist_ok=True)
        write_text(note, [f"{state}\n{digest}"], private=True)
    return digest
