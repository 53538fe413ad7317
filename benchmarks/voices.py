"""How often a second voice is found, how pure the voices are, and how often one is imagined.

    python -m benchmarks.voices ../shared/data WORK

WORK is the work folder of `training.build`. The readers are those that fold a leaves out.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

import numpy as np

from benchmarks.protocol import Protocol
from idiovox.analysis import FRAME_RATE
from idiovox.formats.transcripts.rttm import read_rttm
from idiovox.frontend.acoustic.spectrum import HOP
from idiovox.frontend.diarisation.clustering import cluster_phones, hears_others
from idiovox.frontend.diarisation.result import Diarisation
from idiovox.frontend.pipeline import FrontEnd
from idiovox.frontend.source import Source
from idiovox.inputs import as_transcript
from idiovox.model.core import Model
from idiovox.recording import SAMPLE_RATE, Passage, Recording
from idiovox.spans import subtract, union
from training.augmentation import Row, make_copies, read_rows

SECOND_SHARE = 0.2
SHORTEST_TURN, LONGEST_TURN = 2, 15  # seconds


def turn_lengths(rng: np.random.Generator) -> np.ndarray:
    """Seconds of alternate turns, 60 to 100 in all; the odd ones have a fifth of the time."""
    while True:
        lengths = rng.uniform(SHORTEST_TURN, LONGEST_TURN, rng.integers(5, 14))
        share = lengths[1::2].sum() / lengths.sum()
        if 60 <= lengths.sum() <= 100 and abs(share - SECOND_SHARE) < 0.01:
            return lengths


def take_turns(
    front_end: FrontEnd, readers: Sequence[Recording], lengths: Sequence[float]
) -> tuple[Recording, np.ndarray]:
    """The readers in turn, equally loud and cut between words, and who has each frame."""
    analyses = [front_end.analyse(reader) for reader in readers]
    samples = [Source(reader).samples for reader in readers]
    said, pieces, owners, text = [0] * len(readers), [], [], []
    for turn, seconds in enumerate(lengths):
        who = turn % len(readers)
        bounds, first = analyses[who].word_bounds, said[who]
        gaps = np.append(0, bounds[1:, 0] - bounds[:-1, 1])
        cuts = bounds[:, 0] - np.minimum(gaps // 2, 25)
        # A pause is worth a second's error in the length of the turn.
        errors = np.abs((cuts - cuts[first]) / FRAME_RATE - seconds) - (gaps >= 10)
        said[who] = last = int(errors.argmin())
        pieces.append(samples[who][cuts[first] * HOP : cuts[last] * HOP])
        owners.append(np.full(cuts[last] - cuts[first], who))
        text.append(Passage(" ".join(analyses[who].words[first:last])))
    return Recording(None, np.concatenate(pieces), SAMPLE_RATE, tuple(text)), np.concatenate(owners)


def purities(diarisation: Diarisation, owners: np.ndarray) -> list[float]:
    """For each voice found, the share of its speech that is one person's."""
    selected = (diarisation.analysis.crop(voice.spans) for voice in diarisation.voices)
    frames = [owners[each.first_frame + each.speech_frames] for each in selected]
    return [np.bincount(each).max() / len(each) for each in frames if len(each)]


def _recording(row: Row) -> Recording:
    return Recording(Path(row["path"]), transcript=as_transcript(row.get("transcript", "auto")))


def _alarms(model: Model, diarisation: Diarisation) -> tuple[bool, bool]:
    refused = model.holds_several(diarisation)
    return refused, not refused and hears_others(diarisation.source.segmentation)


def lone_readers(model: Model, rows: Sequence[Row]) -> None:
    alarms = defaultdict(list)
    for row in rows:
        kind = row.get("condition") or ("no words" if "transcript" in row else "clean")
        alarms[kind].append(_alarms(model, model.front_end.hear(_recording(row))))
    alarms["all"] = [each for kind in alarms.values() for each in kind]
    print("| one reader | recordings | refused | warned of |\n| --- | --- | --- | --- |")
    for kind, raised in alarms.items():
        cells = (f"{sum(each)} ({np.mean(each):.1%})" for each in zip(*raised, strict=True))
        print(f"| {kind} | {len(raised)} | {' | '.join(cells)} |")


def two_readers(model: Model, rows: Sequence[Row], name: str, count: int) -> None:
    """Readers of one sex, and of one channel where the rows name it."""
    front_end = model.front_end
    long = [row for row in rows if front_end.analyse(_recording(row)).speech_seconds > 85]
    pairs = [
        (a, b)
        for a, b in permutations(long, 2)
        if a["speaker"] != b["speaker"] and all(a.get(k) == b.get(k) for k in ("sex", "device"))
    ]
    rng, found, cost = np.random.default_rng(0), [], []
    for index in rng.choice(len(pairs), count, replace=False):
        readers = [_recording(row) for row in pairs[index]]
        mixture, owners = take_turns(front_end, readers, turn_lengths(rng))
        diarisation, start = front_end.hear(mixture), time.process_time()
        cluster_phones(diarisation.analysis, diarisation.source.segmentation)
        cost.append((time.process_time() - start) * FRAME_RATE / len(owners))
        if model.holds_several(diarisation):
            found.append((len(diarisation.voices), *purities(diarisation, owners)[:2]))
    voices, first, second = np.reshape(found, (-1, 3)).T
    print(
        f"| {name} | {len(found)} of {count} | {np.sum(voices == 2)} "
        f"| {first.mean():.1%} ({first.min():.1%}) | {second.mean():.1%} ({second.min():.1%}) "
        f"| {np.mean(cost):.4f} |"
    )


def meetings(model: Model, folder: Path) -> None:
    print("\n| meeting | seconds alone, by speaker | answer |\n| --- | --- | --- |")
    for path in sorted(folder.glob("*.flac")):
        turns = read_rttm(path.with_suffix(".rttm"), path)
        alone = [
            sum(
                b - a for a, b in subtract(own, union(*(t for t in turns.values() if t is not own)))
            )
            for own in turns.values()
        ]
        refused, warned = _alarms(model, model.front_end.hear(Recording(path, transcript="none")))
        seconds = ", ".join(f"{each:.0f}" for each in sorted(alone, reverse=True))
        print(f"| {path.stem} | {seconds} | {'refused' if refused else 'warned' * warned} |")


def report(model: Model, data: Path, copies: Sequence[Row]) -> None:
    trained = {row["speaker"] for row in read_rows(data / "librispeech/train-a.csv")}
    clean = [r for r in read_rows(data / "librispeech/all.csv") if r["speaker"] not in trained]
    readers = {row["speaker"] for row in clean}
    copies = [row for row in copies if row["speaker"] in readers]
    lone_readers(model, [*clean, *copies])
    print(
        "\n| two readers | found | as exactly two | purity of voice 1 (worst) | of voice 2 "
        "| time, share of the audio's |\n| --- | --- | --- | --- | --- | --- |"
    )
    two_readers(model, clean, "their own microphones", 60)
    two_readers(model, [row for row in copies if row["device"]], "one distortion", 30)
    meetings(model, data / "spontaneous/meetings")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    data, work = map(Path, sys.argv[1:])
    report(Protocol(data, work).model("a"), data, make_copies(data, work / "copies"))
