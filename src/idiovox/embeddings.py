"""Connecting a model to the files of the user's own speaker embedding."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.audio.reading import AUDIO_SUFFIXES
from idiovox.formats.embeddings import read_embeddings
from idiovox.formats.fields import listed, quoted
from idiovox.formats.transcripts.reading import is_transcript
from idiovox.frontend.embedders import Embedder, NetworkEmbedder, TableEmbedder, recording_token
from idiovox.frontend.source import fingerprint
from idiovox.frontend.speaker_network import SpeakerNetwork
from idiovox.inputs import ModelLike, PathLike, as_entries, as_model
from idiovox.model.core import Model, shipped_model
from idiovox.recipes import Recipe
from idiovox.recording import Entry, Recording, Selection
from idiovox.systems.embedding import NetworkSettings, TableSettings


def embedders_for(recipe: Recipe, folder: Path, entries: Sequence[Entry]) -> tuple[Embedder, ...]:
    """What the front end needs to train this recipe, which lies in `folder`, on these entries."""
    found: dict[str, Embedder] = {}
    for own in _embeddings(recipe).values():
        path = folder / Path(own.file).expanduser()
        if isinstance(own, TableSettings):
            found[own.name] = _supplied(TableEmbedder(own.name), path, entries)
        else:
            file = own.file if own.hub else str(path.absolute())
            given = None if own.convention == "auto" else own.convention
            found[own.name] = NetworkEmbedder.of(own.name, file, own.hub, given)
    if any(part.is_speaker_network for part in recipe.systems.values()):
        found |= {
            each.name: each
            for each in shipped_model().front_end.embedders
            if isinstance(each, SpeakerNetwork)
        }
    return tuple(found.values())


def with_embeddings(
    model: ModelLike, file: PathLike, *recordings: PathLike, system: str | None = None
) -> Model:
    """Connect a model to the files of the speaker embedding that it was trained with.

    Parameters
    ----------
    model
        A `Model` or a model's path.
    file
        Ready-made embeddings, keyed by id or by file stem. If the model's embedding is an ONNX
        network, it is where that network lies now.
    *recordings
        The corpora or audio files to which the ready-made embeddings belong. One that `file` lacks
        is logged as a warning, and that system abstains on it.
    system
        The name of the embedding system, if the model has several.

    Returns
    -------
    Model
        A new model. The one given is unchanged.

    Raises
    ------
    InputError
        If the model has no such system, the network or the vectors' length is not that of
        training, or no key matches a recording.

    Examples
    --------
    >>> model = with_embeddings("mine.safetensors", "vectors.npz", "a.wav", "b.wav")
    >>> evidence = idiovox.compare("a.wav", "b.wav", model=model)
    """
    loaded, path = as_model(model), Path(file)
    known = _embeddings(loaded.recipe)
    if len(chosen := [own for name, own in known.items() if system in (None, name)]) != 1:
        raise InputError(
            f"{path}: name one of the model's embedding systems; it has {listed(known)}"
        )
    (old,) = (each for each in loaded.front_end.embedders if each.name == chosen[0].name)
    if isinstance(old, TableEmbedder):
        new: Embedder = _supplied(old, path, [e for each in recordings for e in _entries(each)])
    elif isinstance(old, NetworkEmbedder) and fingerprint(Recording(path)) == old.digest:
        new = replace(old, file=str(path.absolute()), hub="")
    else:
        raise InputError(f"{path}: this is not the network that the model was trained with")
    embedders = tuple(new if each is old else each for each in loaded.front_end.embedders)
    return replace(loaded, front_end=replace(loaded.front_end, embedders=embedders))


def _embeddings(recipe: Recipe) -> dict[str, NetworkSettings | TableSettings]:
    features = {name: part.settings.representation for name, part in recipe.systems.items()}
    return {n: f for n, f in features.items() if isinstance(f, NetworkSettings | TableSettings)}


def _entries(given: PathLike) -> list[Entry]:
    path = Path(given)
    is_audio = path.suffix.lower() in AUDIO_SUFFIXES
    return [Entry(path.stem, Recording(path))] if is_audio else as_entries(path)


def _supplied(table: TableEmbedder, path: Path, entries: Sequence[Entry]) -> TableEmbedder:
    """A key is an id, or else the stem of a file that is used whole."""
    vectors = read_embeddings(path)
    size = len(next(iter(vectors.values())))
    if len(table.tokens) and size != (trained := table.vectors.shape[1]):
        raise InputError(f"{path}: its embeddings have {size} numbers, and the model's {trained}")
    tokens: dict[str, int] = {}
    lacking = []
    for entry in entries:
        if not (audio := entry.recording.path) or is_transcript(audio):
            continue
        whole = entry.recording.selection == Selection()
        key = audio.stem if whole and entry.id not in vectors else entry.id
        token = None
        with suppress(InputError):  # analysing it will say what is wrong with the file
            token = recording_token(entry.recording)
        if key not in vectors or token is None:
            lacking.append(entry.id)
        elif tokens.setdefault(key, token) != token:
            raise InputError(f"{path}: {quoted(key)} names several recordings; key it by their ids")
    if not tokens:
        raise InputError(
            f"{path}: none of its keys ({listed(vectors, 2)}) is the id or file stem "
            f"of a readable recording given ({listed(lacking, 2)})"
        )
    if lacking:
        logging.getLogger("idiovox").warning(
            "%s: no embedding was taken for %s, where that system abstains", path, listed(lacking)
        )
    return table.including({token: vectors[key] for key, token in tokens.items()})
