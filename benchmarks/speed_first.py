"""A first `compare` beside a CAM++ script: `python -m benchmarks.speed_first DATA NETWORK`.

NETWORK is CAM++ as an ONNX file; the script needs `pip install soundfile kaldi-native-fbank`. Both
get the same WAV files and every core. Each figure is the quickest of its runs, each a whole process
with an empty cache. Unix only.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from benchmarks.speed import Run, run
from idiovox.formats.audio.reading import encode_wav, read_audio

SCRIPT = Path(__file__).with_name("speed_campplus.py")
RECORDINGS = "2277/149896/2277-149896.opus", "2277/149897/2277-149897.opus"  # 152 s each
CASES = {
    "given": "with transcripts",
    "auto": "without",
    "recognise": "`--transcript recognise`",
    "cached": "without, a second time",
}


class Plan(NamedTuple):
    copies: float  # of each recording, in a row
    runs: int
    cases: tuple[str, ...]


PLANS = {
    "5": Plan(1 / 30, 2, ("auto",)),
    "150": Plan(1, 2, tuple(CASES)),
    "1200": Plan(8, 1, ("given", "auto")),
}


def write_side(source: Path, copies: float, path: Path) -> None:
    """The text of its whole copies goes to PATH.words.txt, where `compare` doesn't look."""
    samples = read_audio(source).ravel()
    path.write_bytes(encode_wav(np.resize(samples, round(copies * len(samples)))))
    texts = [source.with_suffix(".txt").read_text()] * int(copies)
    path.with_suffix(".words.txt").write_text("\n".join(texts))


def compare(files: Sequence[Path], case: str) -> Run:
    options: list[object] = ["--transcript", "recognise"] if case == "recognise" else []
    if case == "given":
        first, second = (each.with_suffix(".words.txt") for each in files)
        options = ["--transcript-a", first, "--transcript-b", second]
    command = "-m", "idiovox", "compare", *files, "--json", *options
    with TemporaryDirectory() as cache:
        if case == "cached":
            run(*command, cache=Path(cache), every_core=True)
        return run(*command, cache=Path(cache), every_core=True)


def quickest(runs: Sequence[Run]) -> Run:
    return min(runs, key=lambda each: each.wall)


def print_row(length: str, title: str, own: Run, peer: Run, words: str = "") -> None:
    figures = f"{own.wall:.1f} | {own.cpu:.1f} | {own.gigabytes:.2f} | {own.wall / peer.wall:.2f}"
    print(f"| {length} s | {title} | {figures} | {words} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("network", type=Path)
    parser.add_argument("--seconds", nargs="+", choices=PLANS, default=["5", "150"])
    options = parser.parse_args()
    print("| each side | job | elapsed, s | CPU, s | peak, GB | times the script's | words |")
    print("| --- " * 7 + "|")
    examples = sorted(SCRIPT.parent.parent.glob("examples/anna-*.opus"))
    compare(examples, "auto")  # a first run ever also compiles
    for length in options.seconds:
        plan = PLANS[length]
        with TemporaryDirectory() as folder:
            files = [Path(folder, name) for name in ("a.wav", "b.wav")]
            for name, file in zip(RECORDINGS, files, strict=True):
                write_side(options.data / "librispeech" / name, plan.copies, file)
            script = SCRIPT, options.network, *files
            peer = quickest([run(*script, every_core=True) for _ in range(plan.runs)])
            print_row(length, "the CAM++ script", peer, peer)
            for case in plan.cases:
                own = quickest([compare(files, case) for _ in range(plan.runs)])
                words = [each["transcript"] for each in json.loads(own.output)["recordings"]]
                print_row(length, f"`compare`, {CASES[case]}", own, peer, ", ".join(words))


if __name__ == "__main__":
    main()
