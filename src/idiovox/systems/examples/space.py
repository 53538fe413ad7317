"""The features between which the paper's search takes Euclidean distances."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.acoustic.cepstra import CepstralSettings, cepstra
from idiovox.phones import PHONES
from idiovox.runtime.stored import stored
from idiovox.scorers.discriminant import Scatter
from idiovox.systems.background import sample_cepstra
from idiovox.systems.base import ConversationSide, spread_over_speakers
from idiovox.systems.feature_mapping import FeatureMapping, FeatureMappingSettings

MAPPING_FRAMES = 200_000


@stored("frame_space")
@dataclass(frozen=True, eq=False)
class FrameSpace:
    cepstra: CepstralSettings
    mapping: FeatureMapping | None = None
    metric: np.ndarray | None = None

    def frames(self, analysis: Analysis) -> np.ndarray:
        frames = cepstra(analysis, self.cepstra)
        if self.mapping:
            frames = self.mapping.apply(frames, analysis.speech_frames).astype(np.float32)
        return frames if self.metric is None else frames @ self.metric

    def with_mapping(
        self, sides: Sequence[ConversationSide], count: int, settings: FeatureMappingSettings
    ) -> Self:
        if not settings.channels:
            return self
        used, samples = sample_cepstra(sides, self.cepstra, count=count, frames=MAPPING_FRAMES)
        return replace(self, mapping=settings.fit(used, samples))

    def with_metric(self, sides: Sequence[ConversationSide], count: int, dimensions: int) -> Self:
        """Add the linear discriminants of speakers, among frames of the same phone."""
        if dimensions <= 0:
            return self

        def batch(side: ConversationSide) -> tuple[str, np.ndarray, np.ndarray]:
            analysis = side.load()
            phones = np.repeat(analysis.phones, analysis.durations)
            return side.speaker, self.frames(analysis)[analysis.speech_frames], phones

        scatter = Scatter.of(map(batch, spread_over_speakers(sides, count)), len(PHONES))
        return replace(self, metric=scatter.shared_metric(dimensions).astype(np.float32))
