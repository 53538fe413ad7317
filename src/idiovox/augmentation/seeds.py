"""Random choices that depend on names alone, so that no order of work can change a copy."""

import zlib

import numpy as np

Random = np.random.Generator


def seeded(*names: str) -> Random:
    return np.random.default_rng(zlib.crc32(" ".join(names).encode()))
