"""Paths that one file gives for another."""

import os.path
from pathlib import Path


def resolve_path(text: str, *bases: Path) -> Path:
    """The file that `text` names from the first base that has it, or else from the first base.

    Backslashes may separate folders, as in a list made on Windows.
    """
    # os.path's functions answer for any text, where Path's raise on a name that can't exist.
    spellings = [os.path.expanduser(each) for each in (text.replace("\\", "/"), text)]  # noqa: PTH111
    candidates = [base / spelling for base in bases for spelling in dict.fromkeys(spellings)]
    if len(candidates) == 1:
        return candidates[0]
    return next(filter(os.path.exists, candidates), candidates[0])
