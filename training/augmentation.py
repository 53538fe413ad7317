"""Distorted copies of the corpora: some to train the systems on, some for the calibration."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from idiovox.augmentation.seeds import seeded
from training.distortions import DISTORTIONS, SEVERE
from training.excerpts import Excerpt, choose_excerpt, line_spans
from training.shared_conditions import SHARED, VOCABULARIES, Devices, assign_devices
from training.sounds import Sounds
from training.vocabulary import Splice, common_words, draw_words
from training.word_times import word_times_path, write_word_times
from training.writing import Copy, Distortion, Row, read_rows, write_copies, write_copy, write_rows

__all__ = ["SEVERE", "Distortion", "Row", "make_copies", "read_rows", "write_copy"]

TRAINING_SECONDS = 70
TRAINING_WORDLESS = 1 / 5
SHARED_SECONDS = (16.5, 26, 41.5)  # a triangle; whole lines widen it to about 15 to 45
SHARED_WORDLESS = 1 / 4
MIN_SPLICED_SECONDS = 12
WORD_TIMES = "word-times"  # a folder beside the copies


def make_copies(data: Path, folder: Path) -> list[Row]:
    """Write the copies that aren't in `folder` yet, and all.csv, whose rows it returns."""
    data, folder = data.resolve(), folder.resolve()
    spliced = plan_vocabularies(data, folder)
    write_word_times([copy.speech.source for copy in spliced], folder / WORD_TIMES)
    copies = plan_training(data, folder) + plan_shared(data, folder) + spliced
    write_copies(copies, Sounds.of(data))
    rows = plain_rows(data) + [copy.row for copy in copies]
    write_rows(folder / "all.csv", rows)
    return rows


def plain_rows(data: Path) -> list[Row]:
    """The clips, and later parts of chapters: what the phone loop does to clean speech."""
    parts = [row for row in read_rows(data / "librispeech/all.csv") if row["id"].endswith("-2")]
    clips = read_rows(data / "librispeech-clips/all.csv")
    return [_row(row, id=f"{row['id']}-wordless") for row in parts] + [_row(row) for row in clips]


def plan_training(data: Path, folder: Path) -> list[Copy]:
    """Every distortion of each reading session, and one of each clip and returning volunteer."""
    spans, copies = line_spans(data), []
    for row, parts in _sessions(read_rows(data / "librispeech/all.csv")):
        positions = seeded(row["id"]).permutation(np.linspace(0, 1, len(DISTORTIONS)))
        for kind, position in zip(DISTORTIONS, positions, strict=True):
            excerpt = choose_excerpt(parts, spans, TRAINING_SECONDS, position)
            has_words = seeded(row["id"], kind).random() >= TRAINING_WORDLESS
            copies.append(_training_copy(row, excerpt, kind, folder, has_words))
    clips = read_rows(data / "librispeech-clips/all.csv")
    for rows, kinds in (clips, SEVERE), (_returning_volunteers(data), ("telephone", "room")):
        for row in rows:
            kind = kinds[seeded(row["id"]).integers(len(kinds))]
            copies.append(_training_copy(row, Excerpt(Path(row["path"])), kind, folder, False))
    return copies


def plan_shared(data: Path, folder: Path) -> list[Copy]:
    """A short copy of each evaluation session in each kind of shared condition."""
    spans, copies = line_spans(data), []
    parts = {row["id"]: paths for row, paths in _sessions(read_rows(data / "librispeech/all.csv"))}
    for number, (kind, devices) in enumerate(SHARED.items()):
        for original, name, row in _shared_rows(data, folder, kind, devices):
            positions = seeded(original["id"]).permutation(np.linspace(0, 1, len(SHARED)))
            seconds = _shared_seconds(row) * (float(name) if kind == "speed" else 1)
            excerpt = choose_excerpt(parts[original["id"]], spans, seconds, positions[number])
            distortion = devices[row["sex"]][name]
            copies.append(Copy(row | _origin(excerpt), excerpt, distortion, row["device"]))
    return copies


def plan_vocabularies(data: Path, folder: Path) -> list[Copy]:
    """The shared condition that is spliced. To write it takes the word times of its sources."""
    ranked, copies = common_words(data), []
    for original, name, row in _shared_rows(data, folder, "vocabulary", VOCABULARIES):
        source = Path(original["path"])
        words = draw_words(ranked, int(name), seeded(row["device"]))
        times = word_times_path(source, folder / WORD_TIMES)
        splice = Splice(source, times, words, _shared_seconds(row), MIN_SPLICED_SECONDS)
        distortion = VOCABULARIES[row["sex"]][name]
        copies.append(Copy(row | {"source_start": ""}, splice, distortion, row["device"]))
    return copies


def _shared_rows(
    data: Path, folder: Path, kind: str, devices: Devices
) -> Iterator[tuple[Row, str, Row]]:
    """Each evaluation recording, the name of its reader's device, and the row of its copy."""
    folds = [read_rows(data / f"librispeech/eval-{fold}.csv") for fold in "ab"]
    names = assign_devices(kind, devices, folds)
    for original in (row for rows in folds for row in rows):
        name = names[original["speaker"]]
        has_words = seeded(original["id"], kind).random() >= SHARED_WORDLESS
        labels = {"device": f"{kind}-{original['sex']}-{name}", "use": "calibration"}
        yield original, name, _copy_row(original, kind, folder, has_words) | labels


def _shared_seconds(row: Row) -> float:
    return seeded(row["id"], "length").triangular(*SHARED_SECONDS)


def _training_copy(row: Row, excerpt: Excerpt, kind: str, folder: Path, has_words: bool) -> Copy:
    row = _copy_row(row, kind, folder, has_words) | _origin(excerpt)
    return Copy(row, excerpt, DISTORTIONS[kind], row["id"])


def _returning_volunteers(data: Path) -> list[Row]:
    """Only those with several sessions can show what a change of channel does to one voice."""
    rows = read_rows(data / "volunteers/all.csv")
    sessions = Counter(speaker for speaker, _ in {(row["speaker"], row["session"]) for row in rows})
    return [row for row in rows if sessions[row["speaker"]] > 1]


def _sessions(readers: Sequence[Row]) -> list[tuple[Row, list[Path]]]:
    """The first row of each session, with all of the session's recordings."""
    rows = defaultdict(list)
    for row in readers:
        rows[row["speaker"], row["session"]].append(row)
    return [(parts[0], [Path(row["path"]) for row in parts]) for parts in rows.values()]


def _row(original: Row, **changes: str) -> Row:
    labels = {name: original[name] for name in ("id", "path", "speaker", "session", "sex")}
    blank = dict.fromkeys(("condition", "device", "use"), "")
    origin = _origin(Excerpt(Path(original["path"])))
    return labels | blank | {"transcript": "none"} | origin | changes


def _copy_row(original: Row, kind: str, folder: Path, has_words: bool) -> Row:
    name = f"{original['id']}-{kind}"
    text = str(folder / f"{name}.txt") if has_words else "none"
    path = str(folder / f"{name}.wav")
    return _row(original, id=name, path=path, condition=kind, transcript=text)


def _origin(excerpt: Excerpt) -> Row:
    return {"source": str(excerpt.source), "source_start": f"{excerpt.start:.2f}"}
