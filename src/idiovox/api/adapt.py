"""`adapt`: a model for the user's own population."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from idiovox.errors import InputError, naming
from idiovox.explain.habits import HabitPopulation
from idiovox.frontend.embedders import NetworkEmbedder
from idiovox.inputs import ModelLike, PathLike, as_entries, as_model
from idiovox.model.core import SHIPPED_MODEL, Model
from idiovox.model.fitting import adaptation, added_network
from idiovox.model.fitting.validation import ValidationRecord
from idiovox.model.overlap import overlap_note, with_librispeech_labels
from idiovox.runtime.batches import OnError

HUB = "hub:"


def adapt(
    corpus: PathLike,
    *,
    model: ModelLike = None,
    embedding: PathLike | None = None,
    convention: str | None = None,
    population: str | None = None,
    transcript: str | None = None,
    jobs: int | None = None,
    on_error: OnError = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> Model:
    """Re-centre and re-normalise a model on a corpus; with labels, calibrate it again too.

    With `embedding`, the model's own systems stay as they are, and that network is added to them.

    Parameters
    ----------
    corpus
        A manifest, a Kaldi data directory or a folder, with audio of at least 15 speakers. An
        unlabelled recording counts as a speaker. Calibrating needs 12 labelled speakers with two
        sessions or more. Of a large corpus, 1,600 recordings are used.
    model
        A `Model`, a model's path, or None for the default model.
    embedding
        A published speaker network: an ONNX file, or `"hub:OWNER/NAME/FILE"`. It is calibrated on
        plain and distorted copies of the corpus, whose speakers must be labelled. Any whom the
        model was trained on are left out.
    convention
        The network's filterbanks, `"wespeaker"` or `"3d-speaker"`, if its metadata doesn't say.
    population
        Who the speakers are. It is quoted with every result; by default, a count and the corpus.
    transcript
        `"recognise"` or `"none"`. By default, each recording's own, or else recognition.
    jobs
        How many processes to use; by default, one for each core.
    on_error
        Called with the `InputError` of each recording that can't be used, which is left out.
        Without it, that error is raised.
    on_note
        Called with each sentence about what limits the outcome, such as an unchanged calibration.

    Returns
    -------
    Model
        A new model, not yet saved. The one given is unchanged.

    Raises
    ------
    InputError
        If the corpus or the model can't be read, there are too few speakers, or the network
        is unfit or contradicts `convention`.

    Examples
    --------
    >>> model = idiovox.adapt("calls.csv", population="our callers", on_note=print)
    >>> model.save("calls.safetensors")
    >>> idiovox.adapt("LibriSpeech/test-clean", embedding="campplus.onnx").save("mine.safetensors")
    """
    if convention and embedding is None:
        raise InputError("a convention describes an embedding network, and none is given")
    base, name = as_model(model), Path(corpus).resolve().name
    entries = [with_librispeech_labels(entry) for entry in as_entries(corpus, transcript)]
    if embedding is not None:
        if added_network.SYSTEM in base.systems:
            raise InputError(
                f"the model already has a system called `{added_network.SYSTEM}`; "
                f"start from one without, such as {SHIPPED_MODEL}"
            )
        embedder = _embedder(embedding, convention)
        with naming(corpus):
            sessions = added_network.choose_sessions(base, entries, on_note)
            added = added_network.fit_network(base, embedder, sessions, jobs, on_error)
        population = population or f"{len(added.speakers)} speakers of {name}"
        origin = f"with a speaker network that was calibrated on {population}"
        return replace(added.added_to(base), population=f"{base.population}; {origin}")
    if len(chosen := adaptation.sample_entries(entries)) < len(entries):
        on_note(f"using {len(chosen):,} of the {len(entries):,} recordings")
    with naming(corpus):
        pool = adaptation.load_pool(base, chosen, jobs, on_error)
        adapted = adaptation.adapt_model(base, pool, jobs)
    if note := overlap_note(base, chosen):
        on_note(note)

    count = len({side.speaker for side in pool.training})
    members = "speakers" if all(entry.speaker for entry in chosen) else "recordings"
    population = population or f"{count} {members} of {name}"
    if not adaptation.can_calibrate(pool):
        population += f" (not validated on them, but calibrated on {base.population})"
        on_note(
            "re-centred and re-normalised, but the calibration is unchanged: renewing it needs "
            f"{adaptation.MIN_RETURNING} labelled speakers with two sessions or more"
        )
    habits = HabitPopulation.fit(pool.training, [])
    return replace(adapted, population=population, habits=habits)


def _embedder(given: PathLike, convention: str | None) -> NetworkEmbedder:
    if not (isinstance(given, str) and given.startswith(HUB)):
        return NetworkEmbedder.of(added_network.SYSTEM, str(Path(given).absolute()), "", convention)
    parts = given.removeprefix(HUB).split("/", 2)
    if len(parts) < 3 or not all(parts):
        raise InputError(f"{given}: a network on the hub is named {HUB}OWNER/NAME/FILE")
    owner, name, file = parts
    return NetworkEmbedder.of(added_network.SYSTEM, file, f"{owner}/{name}", convention)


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
