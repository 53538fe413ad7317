"""Named arrays as safetensors bytes, with a checksum so that damage never goes unseen."""

import zlib

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

Arrays = dict[str, np.ndarray]
CHECKSUM = "checksum"


def encode_arrays(arrays: Arrays) -> bytes:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return save(arrays | {CHECKSUM: _checksum(arrays)})


def decode_arrays(data: bytes) -> Arrays | None:
    """None if the bytes are damaged, or were never ours."""
    np.empty(len(data), np.uint8)  # with no room for its copy, safetensors would panic aloud
    try:
        arrays = load(data)
    except (SafetensorError, KeyError):  # KeyError: a number type that NumPy lacks
        return None
    return arrays if np.array_equal(arrays.pop(CHECKSUM, []), _checksum(arrays)) else None


def _checksum(arrays: Arrays) -> np.ndarray:
    total = 0
    for name, array in sorted(arrays.items()):
        total = zlib.crc32(f"{name}{array.dtype}{array.shape}".encode(), total)
        total = zlib.crc32(array.reshape(-1).view(np.uint8).data, total)
    return np.array([total], np.int64)


def text_array(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def array_text(array: np.ndarray) -> str:
    return array.tobytes().decode()
