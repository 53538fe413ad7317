"""Feature mapping (Reynolds, 2003): move a recording's cepstra out of its likeliest channel."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from idiovox.runtime.stored import stored
from idiovox.scorers.mixture import Mixture, train_mixture
from idiovox.systems.base import ConversationSide

DETECTION_FRAMES = 2000


@stored("fitted-feature-mapping")
@dataclass(frozen=True, eq=False)
class FeatureMapping:
    root: Mixture
    channels: tuple[Mixture, ...]  # each adapted from the root

    def channel(self, speech: np.ndarray) -> int:
        """The index of the channel that best explains these frames."""
        sample = speech[:: math.ceil(len(speech) / DETECTION_FRAMES)]
        return int(np.argmax([model.log_likelihoods(sample).mean() for model in self.channels]))

    def apply(self, frames: np.ndarray, speech: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Map all of one recording's frames. Those that `speech` indexes decide the channel."""
        channel = self.channels[self.channel(frames[speech])]
        components, _ = channel.best_components(frames, 1)
        best = components.ravel()
        scales = np.sqrt(self.root.variances / channel.variances)
        return (frames - channel.means[best]) * scales[best] + self.root.means[best]


@stored("feature-mapping")
@dataclass(frozen=True)
class FeatureMappingSettings:
    channels: int = 6  # at most; 0 turns mapping off. The paper has two sexes by three handsets.
    least_speakers: int = 4  # a channel of fewer would model those speakers, and erase them
    relevance: float = 16
    components: int = 256  # of the root mixture, where the caller brings none

    def fit(
        self,
        sides: Sequence[ConversationSide],
        frames: Sequence[np.ndarray],
        root: Mixture | None = None,
    ) -> FeatureMapping | None:
        """Learn from frames of each side, as `sample_cepstra` gives them.

        None means that there are not two channels to tell apart.
        """
        if self.channels < 2:
            return None
        root = root or train_mixture(np.concatenate(frames), self.components)
        groups = self._labelled_groups(sides) or self._groups(sides, self._clusters(root, frames))
        if not groups:
            return None
        totals = (sum(root.statistics(frames[i], squares=True) for i in group) for group in groups)
        channels = (root.adapted(np.asarray(total), self.relevance) for total in totals)
        return FeatureMapping(root, tuple(channels))

    def _labelled_groups(self, sides: Sequence[ConversationSide]) -> list[list[int]]:
        """By device or else by condition; and by sex too, where there are speakers enough."""
        for labels in ([side.channel_label for side in sides], [side.condition for side in sides]):
            if groups := self._groups(sides, labels):
                by_sex = [
                    label and (label, side.sex) for label, side in zip(labels, sides, strict=True)
                ]
                return max(groups, self._groups(sides, by_sex), key=lambda found: len(found))
        return []

    def _groups(
        self, sides: Sequence[ConversationSide], labels: Sequence[Hashable]
    ) -> list[list[int]]:
        """The indices of the sides of each usable channel, if there are two or more."""
        members = defaultdict(list)
        for index, label in enumerate(labels):
            if label is not None:
                members[label].append(index)
        usable = [
            group
            for group in members.values()
            if len({sides[index].speaker for index in group}) >= self.least_speakers
        ]
        return sorted(usable, key=len, reverse=True)[: self.channels] if len(usable) > 1 else []

    def _clusters(self, root: Mixture, frames: Sequence[np.ndarray]) -> list[int]:
        """Ward's clusters of the directions in which the sides move the root's means."""
        from scipy.cluster.hierarchy import fcluster, linkage

        vectors = np.stack([root.supervector(root.statistics(f), self.relevance) for f in frames])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))
        return fcluster(linkage(distances, "ward"), self.channels, "maxclust").tolist()
