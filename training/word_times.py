"""Where the words of a clean recording lie, by the shipped model's aligner."""

import csv
from collections.abc import Sequence
from pathlib import Path

from idiovox import Recording
from idiovox.model.core import shipped_model


def word_times_path(source: Path, folder: Path) -> Path:
    return folder / f"{source.stem}.csv"


def write_word_times(sources: Sequence[Path], folder: Path) -> None:
    """Kept on disk, so that a new aligner doesn't change copies that are half written."""
    missing = [source for source in sources if not word_times_path(source, folder).exists()]
    if not missing:
        return
    folder.mkdir(parents=True, exist_ok=True)
    front_end = shipped_model().front_end
    for source in missing:
        analysis = front_end.analyse(Recording(source))
        starts, ends = analysis.seconds(analysis.word_bounds).T
        path = word_times_path(source, folder)
        unfinished = path.with_suffix(".partial")
        with unfinished.open("w", newline="") as file:
            csv.writer(file).writerows(zip(analysis.words, starts, ends, strict=True))
        unfinished.replace(path)
