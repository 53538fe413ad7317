"""`train`: a model from labelled recordings."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from idiovox.embeddings import embedders_for
from idiovox.errors import naming
from idiovox.inputs import (
    PathLike,
    as_entries,
)
from idiovox.model.core import Model
from idiovox.model.fitting.training import train_model
from idiovox.model.sides import load_sides, require_labels
from idiovox.recipes import load_recipe
from idiovox.runtime.batches import OnError


def train(
    corpora: PathLike | Sequence[PathLike],
    *,
    recipe: PathLike = "default",
    transcript: str | None = None,
    population: str | None = None,
    jobs: int | None = None,
    on_error: OnError = None,
) -> Model:
    """Train and calibrate a model, with the shipped aligner. One label is one speaker throughout.

    `population` describes the speakers, and is quoted with every result.
    """
    paths = [
        Path(each) for each in ([corpora] if isinstance(corpora, str | os.PathLike) else corpora)
    ]
    chosen, entries = load_recipe(os.fspath(recipe)), []
    for path in paths:
        require_labels(found := as_entries(path, transcript), path)
        entries += found
    embedders = embedders_for(chosen, Path(recipe).parent, entries)
    front_end = replace(Model.load().front_end, recogniser=chosen.recogniser, embedders=embedders)
    pools = load_sides(entries, front_end, jobs, on_error)
    count = len({side.speaker for pool in pools for side in pool.training})
    population = population or f"{count} speakers of {', '.join(path.name for path in paths)}"
    with naming(", ".join(map(str, paths))):
        return train_model(*pools, chosen, front_end, population, jobs)
