"""The recordings that a model learns from: one list of every corpus, and their distorted copies."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from idiovox.formats.corpora.reading import read_corpus, write_manifest
from idiovox.recording import Entry
from training.augmentation import make_copies

LEARNERS = "learners"  # their `condition`


def training_entries(data: Path, work: Path, name: str = "all") -> list[Entry]:
    """`name` is `all`, `train-a` or `train-b`."""
    readers, volunteers, learners, meetings = (
        read_corpus(data / corpus / f"{name}.csv")
        for corpus in ("librispeech", "volunteers", "learners", "ami-words")
    )
    left_out = _speakers(data, "all") - _speakers(data, name)
    rows = [row for row in make_copies(data, work / "copies") if row["speaker"] not in left_out]
    write_manifest(manifest := work / f"copies-{name}.csv", rows)

    # The speaker network learns from the rest, whose few seconds would crowd out the readers.
    sessions = Counter(entry.speaker for entry in volunteers)
    unheard = _speakers(data, "eval-a") | _speakers(data, "eval-b")
    volunteers = [e for e in volunteers if sessions[e.speaker] > 1 or e.speaker in unheard]
    kinds = {entry.speaker: entry.extra["kind"] for entry in volunteers}
    spoken = readers + read_corpus(manifest) + volunteers
    return [
        *(_as_volunteer(e, kinds[e.speaker]) if e.speaker in kinds else e for e in spoken),
        *(replace(entry, condition=LEARNERS) for entry in learners),
        *meetings,
    ]


def _speakers(data: Path, name: str) -> set[str | None]:
    lists = (read_corpus(data / corpus / f"{name}.csv") for corpus in ("librispeech", "volunteers"))
    return {entry.speaker for entries in lists for entry in entries}


def _as_volunteer(entry: Entry, kind: str) -> Entry:
    """Their impostors are other volunteers, and half of those share their language."""
    condition = "volunteers distorted" if entry.condition else "volunteers"
    return replace(entry, condition=condition, extra={"group": kind})
