"""Ready-made speaker embeddings: Kaldi's text archive, NumPy's .npz, or CSV."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from idiovox.errors import InputError
from idiovox.formats.fields import quoted
from idiovox.formats.table import split_cells, unescape
from idiovox.runtime.files import read_text, reading

MAX_MEGABYTES = 1000

Rows = Iterator[tuple[str, ArrayLike]]


def read_embeddings(path: Path) -> dict[str, np.ndarray]:
    """Each key's vector, scaled to length 1. Any suffix but .npz and .csv means Kaldi's."""
    rows = {".npz": _npz, ".csv": _csv}.get(path.suffix.lower(), _ark)
    found: dict[str, np.ndarray] = {}
    for key, values in rows(path):
        where, vector = f"{path}: {quoted(key)}", _vector(values)
        if vector is None:
            raise InputError(f"{where} is not one row of finite numbers, or they are all 0")
        if key in found:
            raise InputError(f"{where} is listed twice")
        if len(vector) != (size := len(next(iter(found.values()), vector))):
            raise InputError(f"{where} has {len(vector)} numbers, and the first has {size}")
        found[key] = vector
    if not found:
        raise InputError(f"{path}: it holds no embedding")
    return found


def _vector(values: ArrayLike) -> np.ndarray | None:
    try:
        vector = np.squeeze(np.asarray(values, np.float64))
    except (ValueError, TypeError):
        return None
    if vector.ndim != 1 or not np.isfinite(vector).all() or not vector.any():
        return None
    vector = vector / np.abs(vector).max()  # so that the squares can't overflow
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def _ark(path: Path) -> Rows:
    with reading(path), path.open("rb") as file:
        if b" \0B" in file.read(1000):
            raise InputError(
                f"{path}: this archive is binary; `copy-vector ark:IN ark,t:OUT` makes it text"
            )
    *records, rest = read_text(path, MAX_MEGABYTES).split("]")
    for record in [*records, rest] if rest.strip() else records:
        key, opened, numbers = record.partition("[")
        if not opened or len(key.split()) != 1 or record is rest:
            raise InputError(f"{path}: expected `KEY [ 0.1 0.2 ]`, not {quoted(record.strip())}")
        yield key.strip(), [line.split() for line in numbers.strip().splitlines()]


def _csv(path: Path) -> Rows:
    rows = split_cells(read_text(path, MAX_MEGABYTES), ",", path)
    for index, (_, (key, *numbers)) in enumerate(rows):
        if index or key.strip().lower() not in ("", "id", "key", "file"):
            yield unescape(key.strip()), numbers


def _npz(path: Path) -> Rows:
    with reading(path, MAX_MEGABYTES), path.open("rb") as file:
        try:
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
            arrays = dict(archive) if size <= MAX_MEGABYTES * 1e6 else None
        except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"{path}: this is not an .npz file of plain arrays; pickled objects are never read"
            ) from error
    if arrays is None:
        raise InputError(f"{path}: it unpacks to more than the limit of {MAX_MEGABYTES:,} MB")
    yield from arrays.items()
