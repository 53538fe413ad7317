"""The speaker library."""

import sqlite3
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idiovox.errors import InputError
from idiovox.evidence import Evidence
from idiovox.frontend.copies import is_copy
from idiovox.frontend.source import fingerprint
from idiovox.inputs import ModelLike, PathLike, RecordingLike, as_model, as_recording
from idiovox.library.database import default_path, opened, transaction
from idiovox.library.derived import Derived, Enrolled
from idiovox.library.open_set import Identification
from idiovox.library.shortlist import ranked
from idiovox.library.speech import Speech, erase_cached, is_partial, without_others
from idiovox.model.pooling import pooling_doubts
from idiovox.model.speaker import MIN_SPEECH_SECONDS, Speaker, has_enough
from idiovox.recording import Recording
from idiovox.report.finding import Exhibit, Finding, Party

LONGEST_NAME = 200
SHORTLIST = 200  # speakers whom every system scores
SEARCHED_FOR_COPIES = 10  # the speakers most like a new recording


@dataclass(frozen=True)
class EnrolledSpeaker:
    speaker: str
    recordings: int
    speech_seconds: float
    words: int


@dataclass(frozen=True)
class Enrolment(EnrolledSpeaker):
    """A speaker's totals after enrolling, and what became of the recordings."""

    added: tuple[str, ...]
    warnings: tuple[str, ...]


class _Offer(NamedTuple):
    new: Enrolled
    speech: Speech
    source_digest: str


class Library:
    """Speakers' audio and words in one file, which only its owner can read.

    The file is made by the first enrolment. Each call is one transaction, so threads and
    processes may share it. Recordings are given as to `idiovox.compare`.
    """

    def __init__(self, path: PathLike | None = None, *, model: ModelLike = None) -> None:
        self.path = default_path() if path is None else Path(path)
        self._model = model

    @cached_property
    def _derived(self) -> Derived:
        return Derived(as_model(self._model))

    def enroll(
        self,
        name: str,
        *recordings: RecordingLike | list[RecordingLike],
        transcript: PathLike | None = None,
        select: str | None = None,
        sample_rate: int | None = None,
    ) -> Enrolment:
        """Add all of the recordings, or on any failure none. One already there is passed over."""
        name, derived = _checked(name), self._derived
        given = [r for each in recordings for r in (each if isinstance(each, list) else [each])]
        if not given:
            raise InputError(f"{name}: give at least one recording to enrol")
        self.speakers()  # refuse a bad library before the slow analysis
        offers = [self._offer(as_recording(r, transcript, select, sample_rate)) for r in given]
        with opened(self.path, create=True) as db:
            with derived.snapshot(db):
                warnings = [w for offer in offers for w in self._held_by_others(db, name, offer)]
            with transaction(db):
                own, added = derived.recordings(db, name), []
                for offer in offers:
                    label = offer.new.recording.name
                    if twin := _twin(offer.new, own):
                        warnings.append(f"{label}: not added, as it repeats {twin.recording.name}")
                    else:
                        self._insert(db, name, offer)
                        own.append(offer.new)
                        added.append(label)
                        warnings += [f"{label}: {each}" for each in offer.new.analysis.warnings]
                analyses = [each.analysis for each in own]
                if added:
                    db.execute("DELETE FROM profiles WHERE speaker = ?", [name])
                    derived.write_profile(db, name, derived.model.speaker(analyses))
                (totals,) = _totals(db, name)
                # Removing the speaker would never find the analysis of a copy that was passed over.
                held = {digest for (digest,) in db.execute("SELECT source_digest FROM recordings")}
                erase_cached({offer.source_digest for offer in offers} - held)
        if added:
            warnings += pooling_doubts(derived.model, [e.recording.name for e in own], analyses)
        if not has_enough(analyses):
            warnings.append(f"{name} needs {MIN_SPEECH_SECONDS:g} s of speech to be scored")
        return Enrolment(**vars(totals), added=tuple(added), warnings=tuple(warnings))

    def verify(
        self,
        name: str,
        recording: RecordingLike,
        *,
        transcript: PathLike | None = None,
        select: str | None = None,
        sample_rate: int | None = None,
    ) -> Evidence:
        """Compare a recording with all of one speaker's recordings, pooled."""
        name, test = _checked(name), as_recording(recording, transcript, select, sample_rate)
        with opened(self.path) as db:
            self._require(db, name)
            questioned = self._questioned(test)
            with self._derived.snapshot(db, name):
                self._require(db, name)
                return self._finding(db, name, questioned).evidence

    def identify(
        self,
        recording: RecordingLike,
        *,
        top: int = 10,
        transcript: PathLike | None = None,
        select: str | None = None,
        sample_rate: int | None = None,
    ) -> Identification:
        """The `top` speakers most like a recording, and whether any of them fits it."""
        if top < 1:
            raise InputError(f"top is {top}, but must be at least 1")
        derived, test = self._derived, as_recording(recording, transcript, select, sample_rate)
        model = derived.model
        with opened(self.path) as db:
            self._require(db)
            questioned = self._questioned(test)
            speaker = questioned.speaker
            with derived.snapshot(db):
                everyone = self._require(db)
                names = self._shortlist(db, speaker, max(top, SHORTLIST)) or everyone
                names = ranked(model, ((n, derived.speaker(db, n)) for n in names), speaker)
                found = [
                    (n, self._finding(db, n, questioned).without_reasons()) for n in names[:top]
                ]
        cap = model.backend.bound.ranges["overall"][1] / np.log(10)
        return Identification.of(found, len(everyone), float(cap))

    def speakers(self) -> list[EnrolledSpeaker]:
        with opened(self.path) as db:
            return _totals(db)

    def remove(self, name: str) -> None:
        """Erase a speaker's audio, words and profiles, and their recordings' cached analyses."""
        name = _checked(name)
        with opened(self.path) as db, transaction(db):
            self._require(db, name)
            # The cache goes first: if we are stopped, the rows still say what is left to erase.
            query = "SELECT source_digest, copy_digest FROM recordings WHERE speaker = ?"
            erase_cached([digest for row in db.execute(query, [name]) for digest in row])
            db.execute("DELETE FROM profiles WHERE speaker = ?", [name])
            db.execute("DELETE FROM recordings WHERE speaker = ?", [name])

    def _questioned(self, recording: Recording) -> Party:
        model = self._derived.model
        return Party.of(model, [Exhibit("B", recording, model.analyse(recording))])

    def _offer(self, recording: Recording) -> _Offer:
        analysis = self._derived.model.analyse(recording)
        if not (analysis.speech_seconds or len(analysis.words)):
            raise InputError(f"{recording.name}: it holds no speech to enrol")
        speech = Speech.of(recording, analysis)
        kept = without_others(analysis) if is_partial(recording) else analysis
        return _Offer(Enrolled(recording, kept, speech.digest()), speech, fingerprint(recording))

    def _insert(self, db: sqlite3.Connection, name: str, offer: _Offer) -> None:
        recording, analysis, digest = offer.new
        # A file's name need not be Unicode.
        source = recording.path and str(recording.path).encode(errors="backslashreplace").decode()
        number = db.execute(
            "INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            [
                name,
                source,
                offer.source_digest,
                digest,
                analysis.speech_seconds,
                len(analysis.words),
            ],
        ).lastrowid  # RETURNING would need SQLite 3.35, which some Linux releases lack
        assert number
        offer.speech.write(db, number)
        self._derived.write_analysis(db, number, analysis)

    def _held_by_others(self, db: sqlite3.Connection, name: str, offer: _Offer) -> Iterator[str]:
        query = "SELECT speaker FROM recordings WHERE copy_digest = ? OR source_digest = ?"
        same_file = [row[0] for row in db.execute(query, [offer.new.digest, offer.source_digest])]
        speaker = self._derived.model.speaker([offer.new.analysis])
        alike = self._shortlist(db, speaker, SEARCHED_FOR_COPIES)
        suspects = {*same_file, *(alike or _names(db)[:SEARCHED_FOR_COPIES])} - {name}
        for other in sorted(suspects):
            if twin := _twin(offer.new, self._derived.recordings(db, other)):
                yield (
                    f"{offer.new.recording.name}: the same speech is also enrolled as {other}, "
                    f"from {twin.recording.name}"
                )

    def _shortlist(self, db: sqlite3.Connection, test: Speaker, count: int) -> list[str]:
        """The best by the vector systems; no one, if none of those can answer."""
        if not any("direction" in (profile or {}) for profile in test.profiles.values()):
            return []
        return ranked(self._derived.model, self._derived.sketches(db), test)[:count]

    def _finding(self, db: sqlite3.Connection, name: str, questioned: Party) -> Finding:
        own = tuple(
            Exhibit("A", e.recording, e.analysis) for e in self._derived.recordings(db, name)
        )
        known = Party(own, self._derived.speaker(db, name))
        return Finding(self._derived.model, known, questioned)

    def _require(self, db: sqlite3.Connection, name: str | None = None) -> list[str]:
        """Everyone's names. There must be some, and `name` among them."""
        if not (names := _names(db)):
            cause = "the library is empty" if self.path.exists() else "no such library"
            raise InputError(f"{self.path}: {cause}; enrol a speaker first")
        if name is not None and name not in names:
            raise InputError(f"{self.path}: no speaker is called {name}")
        return names


def _checked(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    unprintable = any(unicodedata.category(each) in ("Cc", "Cs") for each in name)
    if unprintable or not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"a speaker's name must be 1 to {LONGEST_NAME} printable characters")
    return name


def _twin(new: Enrolled, others: Sequence[Enrolled]) -> Enrolled | None:
    twins = (e for e in others if e.digest == new.digest or is_copy(e.analysis, new.analysis))
    return next(twins, None)


def _names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT speaker FROM recordings ORDER BY 1")]


def _totals(db: sqlite3.Connection, name: str | None = None) -> list[EnrolledSpeaker]:
    rows = db.execute(
        "SELECT speaker, count(*), round(sum(speech_seconds), 2), sum(word_count) FROM recordings "
        "WHERE speaker = coalesce(?, speaker) GROUP BY speaker ORDER BY speaker",
        [name],
    )
    return [EnrolledSpeaker(*row) for row in rows]
