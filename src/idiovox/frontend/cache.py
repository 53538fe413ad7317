"""Results of the slow stages, on disk, readable by their owner only."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from idiovox.errors import InputError, SetupError
from idiovox.formats.arrays import Arrays, decode_arrays, encode_arrays
from idiovox.formats.files import atomic_write


def cache_folder() -> Path:
    return Path(os.environ.get("IDIOVOX_CACHE") or user_cache_path("idiovox")) / "analyses"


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
                return arrays
        arrays = compute()
        self._write(path, arrays)
        return arrays

    def _write(self, path: Path, arrays: Arrays) -> None:
        try:
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.folder.mkdir(0o700, exist_ok=True)
            with atomic_write(path, private=True) as file:
                file.write(encode_arrays(arrays))
        except (OSError, InputError) as error:
            raise SetupError(f"can't write the cache ({error}); IDIOVOX_CACHE moves it") from error
