"""The whole front end: from a recording to its analysis."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from idiovox.analysis import FRAME_RATE, Analysis, TranscriptSource
from idiovox.errors import InputError
from idiovox.formats.arrays import Arrays, array_text, text_array
from idiovox.formats.transcript import is_transcript, read_transcript, transcript_beside
from idiovox.frontend.source import Source
from idiovox.frontend.text import spoken_words
from idiovox.recording import Passage, Recording, Selection, Span
from idiovox.stored import stored

RECOGNITION_VERSION = 1
ALIGNMENT_VERSION = 1
MARGIN = 1.0  # seconds aligned beyond a selection, so that its first and last words are whole


@stored("front-end")
@dataclass(frozen=True, eq=False)
class FrontEnd:
    aligner: np.ndarray  # the network in ONNX form, as bytes
    recogniser: str = "onnx-community/moonshine-base-ONNX"

    @cached_property
    def _aligner_digest(self) -> str:
        return hashlib.sha256(self.aligner.data).hexdigest()

    def analyse(self, recording: Recording) -> Analysis:
        if recording.path and is_transcript(recording.path):
            return _words_alone(recording, read_transcript(recording.path))
        source, spans = Source(recording), recording.selection.spans
        tracks = source.tracks
        if spans and spans[0][0] * FRAME_RATE >= len(source.talkers):
            length = len(source.talkers) / FRAME_RATE
            raise InputError(
                f"{recording.name}: the selection starts after its end, at {length:g} s"
            )
        kind, passages = self._transcript(source, spans)
        source.release_samples()

        # An untimed transcript may cover the whole recording, and then only all of it will fit.
        start, stop = 0, len(source.talkers)
        if spans and all(passage.span for passage in passages):
            first, last = spans[0][0] - MARGIN, spans[-1][1] + MARGIN
            start, stop = int(max(first * FRAME_RATE, 0)), int(min(last * FRAME_RATE, stop))
            passages = [p for p in passages if p.span and p.span[1] > first and p.span[0] < last]
        found = self._alignment(source, passages, start, stop)
        phones = found["phones"]
        analysis = Analysis(
            words=np.array(array_text(found["words"]).split(), str),
            phones=phones[:, 0],
            bounds=phones[:, 1:5],
            phone_words=phones[:, 5],
            phone_turns=np.zeros(len(phones), np.int32),
            articulation=found["articulation"],
            transcript=kind,
            first_frame=start,
            **{name: track[start:stop] for name, track in tracks.items()},  # type: ignore[arg-type]
        )
        return _with_fit_noted(analysis.crop(spans) if spans else analysis)

    def _transcript(
        self, source: Source, spans: Sequence[Span] | None
    ) -> tuple[TranscriptSource, Sequence[Passage]]:
        recording = source.recording
        choice = recording.transcript
        if choice == "auto":
            choice = (recording.path and transcript_beside(recording.path)) or "recognise"
        if choice == "none":
            return "none", []
        if isinstance(choice, str):
            return "recognised", self._recognition(source, spans)
        passages = choice if isinstance(choice, tuple) else read_transcript(choice)
        return "given", _on_channel(passages, recording.selection)

    def _recognition(self, source: Source, spans: Sequence[Span] | None) -> list[Passage]:
        def compute() -> Arrays:
            from idiovox.frontend.recognise import recognise

            speech = source.talkers > 0
            if spans:
                middles = (np.arange(len(speech)) + 0.5) / FRAME_RATE
                speech &= np.searchsorted(np.ravel(spans), middles) % 2 == 1
            heard = recognise(source.samples, speech, source.tracks["energy"], self.recogniser)
            return {"passages": text_array(json.dumps([(each.text, each.span) for each in heard]))}

        inputs = (RECOGNITION_VERSION, source.identity, self.recogniser, spans)
        heard = json.loads(array_text(source.cache.get("words", inputs, compute)["passages"]))
        return [Passage(text, tuple(span)) for text, span in heard]

    def _alignment(
        self, source: Source, passages: Sequence[Passage], start: int, stop: int
    ) -> Arrays:
        def compute() -> Arrays:
            from idiovox.frontend.align import align

            spectrum, speech = source.tracks["spectrum"][start:stop], source.talkers[start:stop] > 0
            words, phones, means = align(self.aligner.tobytes(), spectrum, speech, passages, start)
            return {"words": text_array(" ".join(words)), "phones": phones, "articulation": means}

        text = [(passage.text, passage.span) for passage in passages]
        inputs = (ALIGNMENT_VERSION, source.identity, self._aligner_digest, text, start, stop)
        return source.cache.get("alignment", inputs, compute)


def _on_channel(passages: Sequence[Passage], selection: Selection) -> list[Passage]:
    kept = [
        p for p in passages if selection.channel is None or p.channel in (None, selection.channel)
    ]
    return sorted(kept, key=lambda p: p.span or (0, 0)) if all(p.span for p in kept) else kept


def _words_alone(recording: Recording, passages: Sequence[Passage]) -> Analysis:
    passages = _on_channel(passages, recording.selection)
    if spans := recording.selection.spans:
        if not all(passage.span for passage in passages):
            raise InputError(
                f"{recording.name}: it has no times, so nothing can be selected by time"
            )
        edges = np.ravel(spans)
        passages = [p for p in passages if p.span and np.searchsorted(edges, sum(p.span) / 2) % 2]
    for label in ("speaker", "channel"):
        if len(found := {str(getattr(p, label)) for p in passages} - {"None"}) > 1:
            raise InputError(
                f"{recording.name}: it holds the words of {label}s {', '.join(sorted(found))}; "
                "select one speaker's"
            )
    return Analysis.of_words([word for passage in passages for word in spoken_words(passage.text)])


def _with_fit_noted(analysis: Analysis) -> Analysis:
    if analysis.transcript == "none" or analysis.speech_seconds < 3:
        return analysis
    if not len(analysis.words):
        cause = {
            "given": "the transcript doesn't fit the speech",
            "recognised": "no English words were recognised",
        }[analysis.transcript]
        return replace(
            analysis, transcript="none", warnings=(f"{cause}, so only phones were used",)
        )
    if (share := analysis.share_in_words) < 0.8:
        return replace(analysis, warnings=(f"the words cover only {share:.0%} of the speech",))
    return analysis
