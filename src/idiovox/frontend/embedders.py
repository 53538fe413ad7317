"""The user's own speaker embedding, added to the analysis of one speaker."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import soxr

from idiovox.analysis import FRAME_RATE, Analysis, Embeddings
from idiovox.errors import InputError, SetupError
from idiovox.frontend.acoustic.fbank import Convention, fbank
from idiovox.frontend.published_network import PublishedNetwork, open_network
from idiovox.frontend.source import Source, fingerprint
from idiovox.frontend.speaker_network import SpeakerNetwork
from idiovox.frontend.windows import MIN_FRAMES, with_window_embeddings
from idiovox.recording import SAMPLE_RATE, Recording
from idiovox.runtime.checksums import checksum
from idiovox.runtime.downloads import LATEST, HubFile, fetch, revision_of
from idiovox.runtime.stored import stored

VERSION = 1
WINDOW_FRAMES = 3 * FRAME_RATE  # of speech; no more than calibration's shortest excerpt
PROBE_TOLERANCE = 0.005  # of the vector's length; far above what rounding does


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
    sample_rate: int = SAMPLE_RATE
    # What the network gave for a fixed input when the model was made. Older models have none.
    probe: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))

    @classmethod
    def of(cls, name: str, file: str, hub: str, convention: str | None = None) -> Self:
        """An unfit network fails here, before a corpus is analysed."""
        path = fetch(HubFile(hub, file)) if hub else Path(file)
        digest = checksum(path)
        network = open_network(path, digest)
        probe = network.probe
        if network.embed(np.eye(MIN_FRAMES, network.bands, dtype=np.float32)).shape != probe.shape:
            raise InputError(f"{path}: the network must give one size for any number of frames")
        return cls(
            name,
            file,
            hub,
            network.convention(convention),
            digest,
            revision_of(path) if hub else LATEST,
            network.sample_rate,
            probe,
        )

    def add(self, analysis: Analysis, source: Source) -> Analysis:
        path = self._checked_path()

        def embed(windows: list[np.ndarray]) -> list[np.ndarray]:
            return self._embed(path, source.samples, windows)

        # The probe tells apart what two runtimes made of one network.
        key = VERSION, self.digest, self.convention, self.sample_rate, self.probe.tobytes()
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

    def _embed(
        self, path: Path, samples: np.ndarray, windows: list[np.ndarray]
    ) -> list[np.ndarray]:
        network, rate = self._probed_network(path), self.sample_rate
        if rate != SAMPLE_RATE:
            samples = soxr.resample(samples, SAMPLE_RATE, rate)
        return [
            network.embed(fbank(samples, frames, self.convention, network.bands, rate))
            for frames in windows
        ]

    def _probed_network(self, path: Path) -> PublishedNetwork:
        import onnxruntime

        network, expected = open_network(path, self.digest), self.probe
        if expected.size and (
            np.linalg.norm(network.probe - expected) > PROBE_TOLERANCE * np.linalg.norm(expected)
        ):
            raise SetupError(
                f"{path}: ONNX Runtime {onnxruntime.__version__} computes this network differently "
                "from the one that the model was made with, so its calibration doesn't hold; "
                "install that version, or make the model again with this one"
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
