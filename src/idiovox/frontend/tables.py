"""The small fitted tables that ship beside the front end's code, and belong to no model."""

from pathlib import Path

from idiovox.errors import SetupError
from idiovox.runtime.arrays import Arrays, decode_arrays


def read_tables(path: Path) -> Arrays:
    if (arrays := decode_arrays(path.read_bytes())) is None:
        raise SetupError(f"{path}: it is damaged; install idiovox again")
    return arrays
