"""The library file: its tables, its version, and transactions that are all or nothing."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path

from idiovox.errors import InputError

APPLICATION_ID = int.from_bytes(b"ivox")
FORMAT_VERSION = 1
WAIT_SECONDS = 600  # for another process's transaction

# docs/library.md describes these. Every later release must read the first three tables.
SCHEMA = """
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    speaker TEXT NOT NULL,
    source TEXT,
    source_digest TEXT NOT NULL,
    copy_digest TEXT NOT NULL,
    speech_seconds REAL NOT NULL,
    word_count INTEGER NOT NULL
);
CREATE INDEX recordings_by_speaker ON recordings (speaker);
CREATE TABLE audio (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    start INTEGER NOT NULL,
    samples BLOB NOT NULL,
    PRIMARY KEY (recording, start)
);
CREATE TABLE transcripts (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    kind TEXT NOT NULL,
    words TEXT NOT NULL
);
CREATE TABLE analyses (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    front_end TEXT NOT NULL,
    arrays BLOB NOT NULL
);
CREATE TABLE profiles (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    speaker TEXT NOT NULL,
    model TEXT NOT NULL,
    arrays BLOB NOT NULL,
    UNIQUE (speaker, model)
);
CREATE INDEX profiles_by_model ON profiles (model, id, speaker);
CREATE TABLE sketches (
    profile INTEGER PRIMARY KEY REFERENCES profiles ON DELETE CASCADE,
    layout TEXT NOT NULL,
    record BLOB NOT NULL
)
"""


def default_path() -> Path:
    return Path(os.environ.get("IDIOVOX_LIBRARY") or user_data_path("idiovox") / "library.sqlite")


@contextmanager
def opened(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection whose failures become plain messages. A missing library reads as empty."""
    try:
        if path.is_dir():
            raise InputError(f"{path}: this is a folder, not a library file")
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is a pipe or a device, not a library file")
        if create:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.resolve().touch(0o600, exist_ok=False)
        if path.exists():
            with closing(_connect(path.absolute())) as db:
                if create and _is_blank(db):
                    path.chmod(0o600)
                    _create_tables(db)
                if not _is_blank(db):
                    _check_format(db, path)
                    yield db
                    return
        with closing(_connect(":memory:")) as db:
            _create_tables(db)
            yield db
    except (sqlite3.Error, OSError, zlib.error) as error:
        raise InputError(f"{path}: {_cause(error)}") from error


@contextmanager
def transaction(db: sqlite3.Connection, write: bool = True) -> Iterator[None]:
    """Changes made whole or not at all, or else an unchanging view to read."""
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    with db:
        yield


def _connect(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)
    # The default journal is deleted at each commit; a write-ahead log would keep erased pages.
    db.executescript(
        "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF;"
        "PRAGMA temp_store = MEMORY; PRAGMA synchronous = EXTRA"
    )
    return db


def _is_blank(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM sqlite_master").fetchone() is None


def _create_tables(db: sqlite3.Connection) -> None:
    db.executescript("PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL")
    with transaction(db):
        if _is_blank(db):  # another process may have got here first
            for statement in SCHEMA.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{path}: this is not an idiovox library")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
        raise InputError(
            f"{path}: this library has format {version}, and this idiovox reads up to "
            f"{FORMAT_VERSION}; upgrade idiovox"
        )


def _cause(error: Exception) -> str:
    match getattr(error, "sqlite_errorname", ""):
        case "SQLITE_NOTADB":
            return "this is not an idiovox library"
        case "SQLITE_FULL" | "SQLITE_IOERR_WRITE":
            return "can't write the library, as the disk is full or failing; nothing in it was lost"
        case "SQLITE_BUSY":
            return f"another process has held the library for {WAIT_SECONDS} s; try again"
        case name if name.startswith("SQLITE_CORRUPT") or isinstance(error, zlib.error):
            return "the library is damaged; restore it from a backup"
    return f"can't use the library: {getattr(error, 'strerror', None) or error}"
