"""An original corpus beside its anonymised copy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from idiovox.errors import InputError
from idiovox.formats.corpora.reading import read_corpus
from idiovox.formats.fields import listed
from idiovox.formats.transcripts.reading import transcript_beside
from idiovox.model.overlap import with_librispeech_labels
from idiovox.recording import Entry, Recording, TranscriptChoice

VERSIONS = ("original", "anonymised")


@dataclass(frozen=True, eq=False)
class Utterance:
    """One id in both versions. The labels are the original's."""

    original: Entry
    copy: Recording

    @property
    def speaker(self) -> str:
        return self.original.speaker or self.original.id

    @property
    def session(self) -> str:
        return self.original.session or self.original.id

    def entry(self, version: str) -> Entry:
        recording = self.original.recording if version == "original" else self.copy
        return replace(self.original, recording=recording, session=self.session, condition=version)


def read_utterances(
    paths: tuple[Path, Path], transcript: TranscriptChoice | None, note: Callable[[str], None]
) -> list[Utterance]:
    """The ids that both corpora hold, in order of speaker and session."""
    originals = [with_librispeech_labels(entry) for entry in _read(paths[0])]
    copies = {entry.id: entry.recording for entry in _read(paths[1])}
    if unlabelled := [entry.id for entry in originals if entry.speaker is None]:
        raise InputError(
            f"{paths[0]}: each recording needs a speaker; {listed(unlabelled)} lack one. "
            "Use one subfolder a speaker, or a manifest with a `speaker` column"
        )
    missing = [entry.id for entry in originals if entry.id not in copies]
    if len(missing) == len(originals):
        raise InputError(
            f"{paths[1]}: it must use the ids of {paths[0]}, such as {listed(missing, 2)}, "
            f"but has {listed(copies, 2)}"
        )
    if missing:
        note(f"{paths[1]} lacks {listed(missing)}, which are left out")
    utterances = []
    for entry in (entry for entry in originals if entry.id in copies):
        original, copy = entry.recording, _with_words(copies[entry.id], entry.recording)
        if transcript:
            original, copy = (replace(each, transcript=transcript) for each in (original, copy))
        utterances.append(Utterance(replace(entry, recording=original), copy))
    if same := [u.original.id for u in utterances if _is_one_file(u.original.recording, u.copy)]:
        note(f"{paths[1]} points to the original audio for {listed(same)}")
    return sorted(utterances, key=lambda each: (each.speaker, each.session, each.original.id))


def by_speaker(utterances: Sequence[Utterance]) -> dict[str, list[Utterance]]:
    groups: dict[str, list[Utterance]] = {}
    for utterance in utterances:
        groups.setdefault(utterance.speaker, []).append(utterance)
    return groups


def has_sessions(utterances: Sequence[Utterance]) -> bool:
    """Whether any speaker was recorded twice."""
    return any(len({each.session for each in own}) > 1 for own in by_speaker(utterances).values())


def _read(path: Path) -> list[Entry]:
    """VoicePrivacy's anonymisers may leave nothing but a folder named wav."""
    is_bare = (path / "wav").is_dir() and not (path / "wav.scp").exists()
    return read_corpus(path / "wav" if is_bare else path)


def _is_one_file(first: Recording, second: Recording) -> bool:
    return Path(first.name).resolve() == Path(second.name).resolve()


def _with_words(copy: Recording, original: Recording) -> Recording:
    """An anonymiser keeps the words, so a copy without a transcript takes the original's."""
    if copy.transcript != "auto" or transcript_beside(Path(copy.name)):
        return copy
    words = original.transcript
    if isinstance(words, tuple):
        return replace(copy, transcript=tuple(replace(each, span=None) for each in words))
    if original.selection != copy.selection:
        return copy
    beside = transcript_beside(Path(original.name)) if words == "auto" else None
    return replace(copy, transcript=beside or words)
