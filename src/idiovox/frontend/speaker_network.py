"""Our own speaker network, which a model carries as it does the aligner."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis
from idiovox.frontend.source import Source
from idiovox.frontend.windows import with_window_embeddings
from idiovox.runtime.sessions import session
from idiovox.runtime.stored import stored
from idiovox.runtime.threads import in_threads

VERSION = 1
NAME = "speaker network"
WINDOW_FRAMES = 2 * FRAME_RATE  # of speech; about the length that it was trained on


@stored("speaker-network-embedder")
@dataclass(frozen=True, eq=False)
class SpeakerNetwork:
    """It reads the analysis's own spectrum, so the audio is not decoded again."""

    network: np.ndarray  # in ONNX form, as bytes
    speakers: tuple[str, ...]  # whom it learned from, and so scores far too well
    name: str = NAME

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(self.network.data).hexdigest()

    def add(self, analysis: Analysis, source: Source) -> Analysis:
        def embed(windows: list[np.ndarray]) -> list[np.ndarray]:
            network = session(self.network.tobytes(), one_thread=True)
            spectrum = source.tracks["spectrum"]
            level = spectrum[np.concatenate(windows)].mean(axis=0, dtype=np.float32)
            return in_threads(
                lambda at: network.run(None, {"spectrum": spectrum[at] - level})[0], windows
            )

        key = VERSION, self._digest
        return with_window_embeddings(analysis, source, self.name, WINDOW_FRAMES, key, embed)
