"""A trained model: its front end, its systems and their back end."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from idiovox.analysis import Analysis
from idiovox.backend.combination import Backend
from idiovox.backend.trials import ScoredTrials
from idiovox.evidence import ANSWERS, Evidence, RecordingSummary
from idiovox.explain.habits import HabitPopulation
from idiovox.explain.verdict import limits, verdict
from idiovox.formats.transcripts.reading import is_transcript
from idiovox.frontend.diarisation.result import Diarisation
from idiovox.frontend.pipeline import FrontEnd
from idiovox.model.file import read_model, write_model
from idiovox.model.fitting.validation import ValidationRecord
from idiovox.model.speaker import Speaker, score_speakers
from idiovox.recipes import Recipe
from idiovox.recording import Recording
from idiovox.runtime.jobs import one_blas_thread
from idiovox.runtime.stored import stored
from idiovox.systems.base import System

ONE_PERSON = np.log(100)  # the least ratio at which two voices in a recording count as one
DEFAULT_MODEL = Path(__file__).with_name("default.safetensors")


@stored("model")
@dataclass(frozen=True, eq=False)
class Model:
    recipe: Recipe
    front_end: FrontEnd
    systems: dict[str, System]
    backend: Backend
    validation: ValidationRecord
    habits: HabitPopulation
    population: str  # who the other speakers are, in words
    speakers: tuple[str, ...]  # those it was trained on

    @staticmethod
    def load(path: str | os.PathLike[str] | None = None) -> "Model":
        """A model file, or by default the model that ships with idiovox."""
        return _default_model() if path is None else read_model(Path(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_model(Path(path), self)

    def analyse(self, recording: Recording) -> Analysis:
        """One speaker's part of a recording. Several voices and no selection is an error."""
        if recording.path and is_transcript(recording.path):
            return self.front_end.analyse(recording)  # which refuses several speakers' words
        return self.front_end.hear(recording).one_speaker(self.holds_several)

    def holds_several(self, heard: Diarisation) -> bool:
        """Whether the voices found are different people, and not one person on another day."""
        voices = heard.voices
        if len(voices) < 2 or voices[0].name:
            return len(voices) > 1
        speakers = [self.speaker([heard.analysis.crop(voice.spans)]) for voice in voices]
        trials = self.trials(speakers, np.array([(0, other) for other in range(1, len(voices))]))
        return not (self.log_ratios(trials, cautious=False)["overall"] >= ONE_PERSON).all()

    @one_blas_thread()
    def speaker(self, analyses: Sequence[Analysis]) -> Speaker:
        """Pool one speaker's analyses into what the systems score."""
        return Speaker.of(analyses, self.systems)

    @one_blas_thread()
    def trials(self, speakers: Sequence[Speaker], pairs: np.ndarray) -> ScoredTrials:
        """Raw scores for (trials, 2) indices into `speakers`: enrolment, then test."""
        return score_speakers(self.systems, speakers, pairs)

    def log_ratios(self, trials: ScoredTrials, *, cautious: bool = True) -> dict[str, np.ndarray]:
        """Natural-log likelihood ratios: overall, style, voice, then each system's."""
        absent = {answer: np.full(len(trials.shared_text), np.nan) for answer in ANSWERS}
        return absent | self.backend.log_ratios(trials, cautious=cautious)

    def compare(self, known: Sequence[Recording], questioned: Sequence[Recording]) -> Evidence:
        """Weigh whether both lists of recordings hold one speaker. Each list is pooled."""
        analyses = [[self.analyse(recording) for recording in side] for side in (known, questioned)]
        return self.weigh((known, questioned), analyses)

    def weigh(
        self,
        recordings: Sequence[Sequence[Recording]],
        analyses: Sequence[Sequence[Analysis]],
        speakers: Sequence[Speaker] = (),
    ) -> Evidence:
        """The evidence for two sides that are already analysed, and maybe already profiled."""
        speakers = speakers or [self.speaker(side) for side in analyses]
        trials = self.trials(speakers, np.array([[0, 1]]))
        ratios = self.log_ratios(trials)
        log10_lr = {
            name: None if np.isnan(llr) else round(float(llr / np.log(10)), 3) + 0.0
            for name, (llr,) in ratios.items()
        }
        names = [" + ".join(recording.name for recording in side) for side in recordings]
        sides = list(zip(names, analyses, strict=True))
        summaries = tuple(
            RecordingSummary(
                str(recording.path) if recording.path else None,
                round(analysis.speech_seconds, 2),
                len(analysis.words),
                analysis.transcript,
            )
            for side in zip(recordings, analyses, strict=True)
            for recording, analysis in zip(*side, strict=True)
        )
        warnings = tuple(dict.fromkeys(limits(sides, trials, ratios, self.backend)))
        words = verdict(log10_lr["overall"], sides, trials, warnings)
        return Evidence(log10_lr, words, summaries, warnings, self.population)


@cache
def _default_model() -> Model:
    return read_model(DEFAULT_MODEL)
