"""What an alignment finds, and the arrays in which the cache keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from idiovox.phones import STATES_PER_PHONE
from idiovox.runtime.arrays import Arrays, array_text, text_array

NO_WORD = -1


@dataclass(frozen=True, eq=False)
class AlignedPhones:
    phones: np.ndarray  # (phones,) index into PHONES
    bounds: np.ndarray  # (phones, 4) the frames at which the three states start, and the end
    phone_words: np.ndarray  # (phones,) index into the words found, or NO_WORD

    @classmethod
    def wordless(cls, phones: np.ndarray, bounds: np.ndarray) -> Self:
        return cls(phones, bounds, np.full(len(phones), NO_WORD))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """In order of time. The parts don't overlap, and there may be none."""
        no_rows = np.zeros((0, STATES_PER_PHONE + 3), np.int32)
        table = np.vstack([no_rows, *(part.to_table() for part in parts)], dtype=np.int32)
        return cls.from_table(table[cls.from_table(table).starts.argsort()])

    @classmethod
    def from_table(cls, table: np.ndarray) -> Self:
        phones, bounds, phone_words = np.hsplit(table, [1, -1])
        return cls(phones.ravel(), bounds, phone_words.ravel())

    def to_table(self) -> np.ndarray:
        """A row for each phone, with the fields side by side."""
        return np.column_stack([self.phones, self.bounds, self.phone_words])

    def __len__(self) -> int:
        return len(self.phones)

    @property
    def starts(self) -> np.ndarray:
        return self.bounds[:, 0]

    @property
    def durations(self) -> np.ndarray:
        return self.bounds[:, -1] - self.starts

    def shifted(self, frames: int) -> Self:
        return replace(self, bounds=self.bounds + frames)

    def in_words(self, words: np.ndarray | int) -> Self:
        """With one word for all the phones, or one for each."""
        return replace(self, phone_words=np.broadcast_to(words, len(self)))


@dataclass(frozen=True, eq=False)
class AlignedSpeech:
    words: list[str]
    phones: AlignedPhones
    articulation: np.ndarray  # (phones, n) the network's last layer, averaged over each state
    # Of a manual alignment: by how much log likelihood a frame it falls short of the best states.
    misfit: float | None = None

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            words=array_text(arrays["words"]).split(),
            phones=AlignedPhones.from_table(arrays["phones"]),
            articulation=arrays["articulation"],
            misfit=arrays["misfit"].item() if "misfit" in arrays else None,
        )

    def to_arrays(self) -> Arrays:
        arrays = {
            "words": text_array(" ".join(self.words)),
            "phones": self.phones.to_table(),
            "articulation": self.articulation,
        }
        if self.misfit is not None:
            arrays["misfit"] = np.array([self.misfit])
        return arrays
