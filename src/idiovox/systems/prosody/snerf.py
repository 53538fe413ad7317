"""The fitted SNERF-gram representation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idiovox.analysis import Analysis
from idiovox.frontend.prosody.syllables import syllabify
from idiovox.runtime.stored import stored
from idiovox.systems.base import Representation
from idiovox.systems.prosody.counting import (
    BINS,
    CONDITIONED,
    FEATURE,
    ORDER,
    add_counts,
    measure,
    table_offsets,
)
from idiovox.systems.prosody.durations import DurationNorms
from idiovox.systems.prosody.families import PAUSING, family, subtype
from idiovox.systems.prosody.features import Feature
from idiovox.systems.prosody.options import ProsodyOptions
from idiovox.systems.prosody.pruning import prune


@stored("snerf-grams")
@dataclass(frozen=True, eq=False)
class SnerfGrams(Representation):
    settings: ProsodyOptions
    norms: DurationNorms
    word_groups: tuple[tuple[str, ...], ...]
    feature_fields: tuple[tuple[str, ...], ...]
    edges: np.ndarray  # (features, FINEST - 1)
    tables: np.ndarray  # (tables, 4), as `counting` describes
    cells: np.ndarray  # (dimensions,) the n-grams that are kept
    frequencies: np.ndarray  # (dimensions,) their counts in the background

    @cached_property
    def features(self) -> list[Feature]:
        return [Feature(*fields) for fields in self.feature_fields]

    @cached_property
    def _offsets(self) -> np.ndarray:
        return table_offsets(self.tables, len(self.word_groups))

    @property
    def _owners(self) -> np.ndarray:
        """The table of each dimension."""
        return np.searchsorted(self._offsets, self.cells, "right") - 1

    def statistics(self, analysis: Analysis) -> np.ndarray | None:
        """The count of each n-gram, and last the number of syllables."""
        if not analysis.has_audio or not len(analysis.phones):
            return None
        syllables = syllabify(analysis)
        measured = measure(analysis, syllables, self.settings, self.norms, self.word_groups)
        counts = np.zeros(self._offsets[-1], np.int32)
        add_counts(counts, measured, self.features, self.edges, self.tables, self._offsets)
        return np.append(counts.take(self.cells), len(syllables)).astype(np.float32)

    def vector(self, statistics: np.ndarray) -> np.ndarray:
        relative = (statistics[:-1] / statistics[-1]).astype(np.float32)
        return np.sqrt(relative) if self.settings.root else relative

    def parts(self) -> tuple[Sequence[str], np.ndarray]:
        owners = self._owners
        tables, cells = self.tables[owners], self.cells - self._offsets[owners]
        is_pause = (
            (tables[:, ORDER] == 1) & (tables[:, CONDITIONED] == 0) & (cells > tables[:, BINS])
        )
        names, indices = np.unique([*map(family, self.features), PAUSING], return_inverse=True)
        chosen = indices[np.where(is_pause, -1, tables[:, FEATURE])]
        used, parts = np.unique(chosen, return_inverse=True)
        return tuple(names[used].tolist()), parts

    def dimensions(self) -> dict[str, np.ndarray]:
        """Each dimension's order, bins, conditioned, subtype, and the fields of its `Feature`."""
        tables = self.tables[self._owners]
        labels = dict(zip(Feature._fields, zip(*self.features, strict=True), strict=True))
        labels["subtype"] = tuple(map(subtype, self.features))
        return {
            **{name: np.array(row, object)[tables[:, FEATURE]] for name, row in labels.items()},
            "order": tables[:, ORDER],
            "bins": tables[:, BINS],
            "conditioned": tables[:, CONDITIONED] > 0,
        }

    def columns(self, settings: ProsodyOptions) -> np.ndarray:
        """The dimensions that narrower settings keep, so that ablations can share their counts.

        They are just what fitting those settings gives, if this was fitted `unpruned`.
        """
        return prune(settings, self.features, self.tables, self._owners, self.frequencies)
