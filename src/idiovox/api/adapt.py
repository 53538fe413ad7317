"""`adapt`: a model for the user's own population."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from idiovox.errors import naming
from idiovox.explain.habits import HabitPopulation
from idiovox.inputs import ModelLike, PathLike, as_entries, as_model
from idiovox.model.core import Model
from idiovox.model.fitting import adaptation
from idiovox.model.fitting.validation import ValidationRecord
from idiovox.model.overlap import overlap_note, with_librispeech_labels
from idiovox.runtime.batches import OnError


def adapt(
    corpus: PathLike,
    *,
    model: ModelLike = None,
    population: str | None = None,
    transcript: str | None = None,
    jobs: int | None = None,
    on_error: OnError = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> Model:
    """Re-centre and re-normalise a model on a corpus; with labels, calibrate it again too.

    `population` describes the speakers, and is quoted with every result. `on_note` is told of
    whatever limits the outcome.
    """
    base = as_model(model)
    entries = [with_librispeech_labels(entry) for entry in as_entries(corpus, transcript)]
    if len(chosen := adaptation.sample_entries(entries)) < len(entries):
        on_note(f"using {len(chosen):,} of the {len(entries):,} recordings")
    with naming(corpus):
        pool = adaptation.load_pool(base, chosen, jobs, on_error)
        adapted = adaptation.adapt_model(base, pool, jobs)
    if note := overlap_note(base, chosen):
        on_note(note)

    count = len({side.speaker for side in pool.training})
    members = "speakers" if all(entry.speaker for entry in chosen) else "recordings"
    population = population or f"{count} {members} of {Path(corpus).resolve().name}"
    if not adaptation.can_calibrate(pool):
        population += f" (not validated on them, but calibrated on {base.population})"
        on_note(
            "re-centred and re-normalised, but the calibration is unchanged: renewing it needs "
            f"{adaptation.MIN_RETURNING} labelled speakers with two sessions or more"
        )
    habits = HabitPopulation.fit(pool.training, [])
    return replace(adapted, population=population, habits=habits)


def condition_figures(record: ValidationRecord) -> dict[tuple[str, str], dict[str, float]]:
    """EER, Cllr and counts of the held-out trials between each two conditions, in either order."""
    pairs, results = np.sort(record.conditions, axis=1), {}
    for pair in np.unique(pairs, axis=0):
        rows = (pairs == pair).all(axis=1)
        targets = int(record.is_target[rows].sum())
        if 0 < targets < rows.sum():
            first, second = (record.condition_names[index] or "plain" for index in pair)
            counts = {"targets": targets, "impostors": int(rows.sum()) - targets}
            results[first, second] = record.figures(rows) | counts
    return results
