"""The user's own speaker embedding, added to the analysis of one speaker."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis, Embeddings
from idiovox.errors import InputError, SetupError, memory_errors
from idiovox.frontend.acoustic.fbank import Convention, fbank
from idiovox.frontend.source import Source, fingerprint
from idiovox.frontend.speaker_network import SpeakerNetwork
from idiovox.frontend.windows import MIN_FRAMES, with_window_embeddings
from idiovox.recording import Recording
from idiovox.runtime.checksums import checksum
from idiovox.runtime.downloads import LATEST, HubFile, fetch, revision_of
from idiovox.runtime.files import reading
from idiovox.runtime.sessions import session
from idiovox.runtime.stored import stored

VERSION = 1
WINDOW_FRAMES = 3 * FRAME_RATE  # of speech; no more than calibration's shortest excerpt
USUAL_BANDS = 80  # where the network leaves them open
MAX_MEGABYTES = 2000


@stored("network-embedder")
@dataclass(frozen=True, eq=False)
class NetworkEmbedder:
    """An ONNX network. It stays in its own file, which must not change."""

    name: str
    file: str  # an absolute path, or a name within the hub's repository
    hub: str
    convention: Convention
    digest: str
    revision: str = LATEST  # of the hub's repository

    @classmethod
    def of(cls, name: str, file: str, hub: str, convention: Convention) -> Self:
        path = fetch(HubFile(hub, file)) if hub else Path(file)
        embedder = cls(
            name, file, hub, convention, checksum(path), revision_of(path) if hub else LATEST
        )
        noise = np.random.default_rng(0).normal(0, 0.1, 1 << 16).astype(np.float32)
        for frames in (MIN_FRAMES, WINDOW_FRAMES):  # fail before a corpus is analysed
            embedder._embed(path, noise, np.arange(frames))
        return embedder

    def add(self, analysis: Analysis, source: Source) -> Analysis:
        path = self._checked_path()

        def embed(windows: list[np.ndarray]) -> list[np.ndarray]:
            return [self._embed(path, source.samples, window) for window in windows]

        key = VERSION, self.digest, self.convention
        return with_window_embeddings(analysis, source, self.name, WINDOW_FRAMES, key, embed)

    @property
    def hub_file(self) -> HubFile:
        return HubFile(self.hub, self.file, self.revision, self.digest)

    def _checked_path(self) -> Path:
        path = fetch(self.hub_file) if self.hub else Path(self.file)
        way_out = "restore it, or give its new place with `idiovox embeddings`"
        try:
            digest = checksum(path)
        except InputError as error:
            raise SetupError(
                f"{error}; the model needs this embedding network: {way_out}"
            ) from error
        if digest != self.digest:
            raise SetupError(
                f"{path}: this is not the embedding network that the model was trained with; "
                f"{way_out}"
            )
        return path

    def _embed(self, path: Path, samples: np.ndarray, frames: np.ndarray) -> np.ndarray:
        network = _opened(path, self.digest)
        (given,) = network.get_inputs()
        bands = given.shape[2] if isinstance(given.shape[2], int) else USUAL_BANDS
        features = fbank(samples, frames, self.convention, bands)
        try:
            with memory_errors():
                vector = np.squeeze(network.run(None, {given.name: features[None]})[0])
        except MemoryError:
            raise
        except Exception as error:  # the runtime's errors share no base class
            raise InputError(
                f"{path}: the network must take 32-bit filterbanks of any number of frames"
            ) from error
        if vector.ndim != 1 or not np.isfinite(vector).all():
            raise InputError(f"{path}: the network doesn't give one vector of finite numbers")
        return vector.astype(np.float32)


@lru_cache(maxsize=4)
def _opened(path: Path, digest: str) -> Any:
    with reading(path, MAX_MEGABYTES):
        content = path.read_bytes()
    try:
        network = session(content)
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(
            f"{path}: this is not an ONNX model in one file, or it is damaged"
        ) from error
    if [len(each.shape) for each in network.get_inputs()] != [3] or len(network.get_outputs()) != 1:
        raise InputError(
            f"{path}: an embedding network has one input, (batch, frames, bands), and one output"
        )
    return network


@stored("table-embedder")
@dataclass(frozen=True, eq=False)
class TableEmbedder:
    """Ready-made embeddings, each tied to the content of its recording.

    So another file of the same name, such as an anonymised copy, never takes its embedding.
    """

    name: str
    tokens: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))  # sorted
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))

    def including(self, vectors: Mapping[int, np.ndarray]) -> Self:
        """The keys are from `recording_token`."""
        table = dict(zip(self.tokens.tolist(), self.vectors, strict=True)) | dict(vectors)
        tokens = sorted(table)
        stacked = np.stack([table[token] for token in tokens])
        return replace(self, tokens=np.array(tokens, np.uint64), vectors=stacked)

    def add(self, analysis: Analysis, source: Source) -> Analysis:
        token = np.uint64(recording_token(source.recording))
        row = np.searchsorted(self.tokens, token)
        if token not in self.tokens[row : row + 1]:
            warning = "no ready-made embedding was supplied for it, so that system abstains"
            return replace(analysis, warnings=(*analysis.warnings, warning))
        # It describes all the speech, so a crop that loses any phone loses it.
        middles = analysis.seconds(analysis.bounds[:, [0, 3]].mean(axis=1))
        found = Embeddings(self.name, self.vectors[[row]], middles[None])
        return replace(analysis, embeddings=(*analysis.embeddings, found))


def recording_token(recording: Recording) -> int:
    """A 64-bit digest of the audio and of the part selected."""
    selection = recording.selection
    spans = np.array(selection.spans or (), float).tolist()
    identity = repr((fingerprint(recording), selection.channel, spans, selection.voice))
    return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:8])


Embedder = NetworkEmbedder | SpeakerNetwork | TableEmbedder
