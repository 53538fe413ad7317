"""Results of the slow stages, on disk, readable by their owner only."""

import hashlib
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from idiovox.errors import InputError, SetupError
from idiovox.runtime.arrays import Arrays, decode_arrays, encode_arrays
from idiovox.runtime.files import atomic_write
from idiovox.runtime.kinds import Kind

BUSY_SECONDS = 5  # for which a recording just used is safe from another worker's trimming
_OUR_FOLDER = re.compile(r"[0-9a-f]{64}")
_OUR_FILE = re.compile(r"[a-z]+-[0-9a-f]{20}\.safetensors|\.[0-9a-f]{16}\.part")
_SIZE = re.compile(r"(\d{1,18}(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", re.IGNORECASE)
_MAY_COMPUTE = ContextVar("may_compute", default=True)
_ALLOWANCE: Counter[Path] = Counter()  # bytes that we may write before the next look at the size


class NotCachedError(Exception):
    pass


@contextmanager
def cached_only() -> Iterator[None]:
    """Inside, a stage that would have to run raises NotCachedError."""
    token = _MAY_COMPUTE.set(False)
    try:
        yield
    finally:
        _MAY_COMPUTE.reset(token)


def require_computing_allowed() -> None:
    if not _MAY_COMPUTE.get():
        raise NotCachedError


def cache_folder() -> Path:
    chosen = os.environ.get("IDIOVOX_CACHE") or user_cache_path("idiovox", appauthor=False)
    return Path(chosen, "analyses")


def cache_limit() -> int | None:
    text = os.environ.get("IDIOVOX_CACHE_LIMIT")
    try:
        return parse_size(text) if text else None
    except InputError as error:
        raise SetupError(f"IDIOVOX_CACHE_LIMIT: {error}") from error


def parse_size(text: str) -> int:
    """Bytes, from such as 500MB, 2G or 1.5GiB."""
    if not (found := _SIZE.fullmatch(text.strip())):
        raise InputError(f"{text!r} is not a size such as 500MB or 20GB")
    number, unit, binary = found.groups()
    return round(float(number) * (1024 if binary else 1000) ** " kmgt".index((unit or " ").lower()))


@dataclass(frozen=True)
class RecordingCache:
    """One folder holds all that was derived from one audio file, so it can be erased as a whole."""

    folder: Path

    def get(self, stage: str, inputs: object, compute: Callable[[], Arrays]) -> Arrays:
        """The stage's result for these inputs, whose `repr` must hold all that it depends on."""
        key = hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]
        path = self.folder / f"{stage}-{key}.safetensors"
        with suppress(OSError):  # a missing or damaged entry is simply computed again
            if (arrays := decode_arrays(path.read_bytes())) is not None:
                with suppress(OSError):  # the cache may be read-only
                    os.utime(self.folder)
                return arrays
        require_computing_allowed()
        limit, arrays = cache_limit(), compute()
        size, root = self._write(path, arrays), self.folder.parent
        if limit is not None:
            _ALLOWANCE[root] -= size
            if _ALLOWANCE[root] < 0:
                _ALLOWANCE[root] = limit // 100
                with suppress(SetupError):  # Windows can't remove a file that a worker has open
                    trim_cache(limit, BUSY_SECONDS)
        return arrays

    def _write(self, path: Path, arrays: Arrays) -> int:
        try:
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.folder.mkdir(0o700, exist_ok=True)
            # The name is ours alone, and a damaged entry may hold anything.
            with atomic_write(path, private=True, replaces=list(Kind)) as file:
                return file.write(encode_arrays(arrays))
        except (OSError, InputError) as error:
            if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a forbidden folder)
                return 0  # another worker came first, and Windows can't replace an open file
            raise SetupError(f"can't write the cache ({error}); IDIOVOX_CACHE moves it") from error


class CachedRecording(NamedTuple):
    last_used: float
    folder: Path
    sizes: dict[str, int]  # in bytes, by file name

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


def cached_recordings() -> list[CachedRecording]:
    """Least recently used first. Links, and names that we would never give, are not ours."""
    found = []
    for folder in cache_folder().glob("*"):
        with suppress(OSError):  # another process has just removed it
            if _OUR_FOLDER.fullmatch(folder.name) and not folder.is_symlink():
                sizes = {
                    file.name: file.stat().st_size
                    for file in list(os.scandir(folder))
                    if _OUR_FILE.fullmatch(file.name) and file.is_file(follow_symlinks=False)
                }
                if sizes:
                    found.append(CachedRecording(folder.stat().st_mtime, folder, sizes))
    return sorted(found)


def trim_cache(limit: int, spared_seconds: float = float("-inf")) -> list[CachedRecording]:
    """Remove the least recently used recordings until the rest fit in `limit` bytes."""
    recordings, removed = cached_recordings(), []
    total = sum(each.size for each in recordings)
    for each in recordings:
        if 0 < limit >= total or time.time() - each.last_used < spared_seconds:
            break
        try:
            for name in each.sizes:
                (each.folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise SetupError(f"{each.folder}: can't remove it: {error.strerror}") from error
        with suppress(OSError):  # it holds something that isn't ours
            each.folder.rmdir()
        total -= each.size
        removed.append(each)
    return removed
