"""Speed beside the tools that a user would assemble: `python -m benchmarks.speed JOB DATA`.

JOB is `peers`, which needs `pip install praat-parselmouth`, `long`, or else `score` or
`train`, for which the corpus should be analysed first. Every figure comes from a process of its
own, and its memory is that of the largest among it and its workers. Unix only.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import time
import wave
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from idiovox.formats.audio.reading import read_audio
from idiovox.formats.corpora.reading import write_manifest
from idiovox.recording import SAMPLE_RATE

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Run(NamedTuple):
    cpu: float  # user and system seconds
    wall: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.cpu:.2f} s CPU, {self.wall:.2f} s elapsed, {self.gigabytes:.2f} GB"


def run(
    *arguments: object,
    cache: Path | None = None,
    accepted: tuple[int, ...] = (0,),
    every_core: bool = False,
) -> Run:
    # An installed package has its bytecode.
    unset = {*ONE_THREAD, "PYTHONDONTWRITEBYTECODE"}
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {} if every_core else ONE_THREAD
    environment |= {"IDIOVOX_CACHE": str(cache)} if cache else {}
    start, command = time.monotonic(), [sys.executable, *map(str, arguments)]
    environment.pop("IDIOVOX_DEFAULT_MODEL", None)
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in accepted:
        raise SystemExit(f"{command} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(usage.ru_utime + usage.ru_stime, time.monotonic() - start, peak / 1e9, output)


def median_run(*arguments: object, cache: Path | None = None) -> Run:
    return sorted(run(*arguments, cache=cache) for _ in range(3))[1]


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def word_errors(reference: list[str], recognised: list[str]) -> int:
    row = list(range(len(recognised) + 1))
    for count, word in enumerate(reference, 1):
        above, row = row, [count]
        for index, other in enumerate(recognised):
            row.append(min(row[-1] + 1, above[index + 1] + 1, above[index] + (word != other)))
    return row[-1]


def peers(corpus: Path, work: Path, minutes: float) -> None:
    rows = [row for row in rows_of(corpus / "all.csv") if 45 < float(row["seconds"]) < 90]
    rows = list({row["speaker"]: row for row in rows}.values())
    rows = [
        rows[n] for n in np.random.default_rng(0).permutation(len(rows))[: max(2, round(minutes))]
    ]
    paths, seconds = [corpus / row["path"] for row in rows], sum(float(r["seconds"]) for r in rows)
    texts = [path.with_suffix(".txt").read_text().lower().split() for path in paths]
    print(f"{seconds:.0f} s of audio, {sum(map(len, texts))} words:", *(row["id"] for row in rows))

    def analyse(tool: str, mode: str) -> tuple[float, float]:
        cache = work / f"{tool}-{mode}"
        whole = run("-m", "benchmarks.speed_analysis", tool, mode, corpus, *paths, cache=cache)
        report = json.loads(whole.output)
        errors = sum(map(word_errors, texts, report["words"])) / sum(map(len, texts))
        print(
            f"{tool}, transcript {mode}: {whole}; of the audio {whole.cpu / seconds:.4f}, "
            f"or {report['cpu'] / seconds:.4f} once loaded; {errors:.1%} word errors"
        )
        return whole.wall, report["cpu"]

    theirs = {mode: analyse("pocketsphinx", mode) for mode in ("auto", "recognise")}
    for mode in ("auto", "recognise", "none"):
        ratios = np.divide(theirs.get(mode, theirs["recognise"]), analyse("idiovox", mode))
        print("  {:.1f}× as fast, or {:.1f}× once loaded".format(*ratios))
    print(f"--help: {median_run('-m', 'idiovox', '--help')}")


def repeated(corpus: Path, work: Path, recordings: int) -> Path:
    """The corpus's recordings recur under new ids and speakers, and each is profiled afresh."""
    rows, table = rows_of(corpus / "all.csv"), []
    for number in range(recordings):
        round_, row = number // len(rows), rows[number % len(rows)]
        changes = {"id": f"r{number}", "speaker": f"{round_}-{row['speaker']}"}
        table.append(row | changes | {"path": str(corpus.absolute() / row["path"])})
    write_manifest(work / "all.csv", table)
    return work / "all.csv"


def score(corpus: Path, work: Path, recordings: int, trials: int) -> None:
    chosen = np.random.default_rng(0).choice(recordings**2, trials, replace=False)
    np.savetxt(work / "trials", np.column_stack(np.divmod(chosen, recordings)), "r%d")
    files = (repeated(corpus, work, recordings), "--trials", work / "trials", "-o", work / "scores")
    result = run("-m", "idiovox", "score", *files, accepted=(0, 1))  # 1: a file refused
    print(f"{trials:,} random trials among {recordings:,} recordings: {result}")


def train(corpus: Path, work: Path, recordings: int) -> None:
    result = run("-m", "idiovox", "train", repeated(corpus, work, recordings), "-o", work / "model")
    print(f"{recordings:,} recordings: {result}")


def long(corpus: Path, work: Path, minutes: float) -> None:
    """Many readers in a row on the second channel of two, with one untimed transcript."""
    texts = []
    with wave.open(str(work / "long.wav"), "wb") as file:
        file.setparams((2, 2, SAMPLE_RATE, 0, "NONE", ""))
        for row in rows_of(corpus / "all.csv"):
            samples = read_audio(path := corpus / row["path"]).clip(-1, 1)
            file.writeframes((samples * np.float32([0, 32767])).astype("<i2").tobytes())
            texts.append(path.with_suffix(".txt").read_text())
            if (seconds := file.tell() / SAMPLE_RATE) >= 60 * minutes:
                break
    (work / "long.txt").write_text(text := "\n".join(texts))
    result = run("-m", "idiovox", "analyze", work / "long.wav", "-o", work / "out", cache=work)
    print(f"{seconds / 60:.0f} minutes, {len(text.split())} words: {result}")
    print(f"{result.cpu / seconds:.4f} of the audio; {result.output[:200]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["peers", "score", "train", "long"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, help="of audio: 10 for peers, 180 for long")
    parser.add_argument("--recordings", type=int, default=1500)
    parser.add_argument("--trials", type=int, default=1_000_000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        places = options.data / "librispeech", Path(folder)
        if options.job == "peers":
            peers(*places, options.minutes or 10)
        elif options.job == "long":
            long(*places, options.minutes or 180)
        elif options.job == "train":
            train(*places, options.recordings)
        else:
            score(*places, options.recordings, options.trials)
