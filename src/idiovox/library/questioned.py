"""The recording that is looked for, as each enrolled speaker's trial needs it."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, Self

from idiovox.model.core import Model
from idiovox.model.recognition import is_written, with_words
from idiovox.model.speaker import Speaker
from idiovox.model.trial_side import TrialSide, make_side
from idiovox.recording import Recording


class Questioned(NamedTuple):
    side: TrialSide
    recognised: Callable[[], TrialSide]  # the same with its words, which is slow

    @classmethod
    def of(cls, model: Model, recording: Recording) -> Self:
        recognised = cache(partial(make_side, model, [with_words(recording)], "B"))
        return cls(make_side(model, [recording], "B"), recognised)

    @property
    def is_written(self) -> bool:
        return is_written([each.recording for each in self.side.exhibits])

    def facing(self, known: Speaker) -> TrialSide:
        needs_words = self.side.skipped_words and not known.has_audio
        return self.recognised() if needs_words else self.side
