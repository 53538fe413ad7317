"""Paths that one file gives for another."""

import os.path
from pathlib import Path


def resolve_path(text: str, *bases: Path) -> Path:
    """The file that `text` names from the first base that has it, or else from the first base.

    Backslashes may separate folders, as in a list made on Windows.
    """
    # os.path's functions answer for any text, where Path's raise on a name that can't exist.
    spellings = [*dict.fromkeys(map(os.path.expanduser, (text.replace("\\", "/"), text)))]
    if len(spellings) == 1 and (len(bases) == 1 or os.path.isabs(text)):  # noqa: PTH117
        return bases[0] / spellings[0]
    candidates = [base / spelling for base in bases for spelling in spellings]
    return next(filter(os.path.exists, candidates), candidates[0])
