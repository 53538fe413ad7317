"""Write the main benchmark's folds as one manifest and one trial list, for `idiovox experiment`.

    python benchmarks/paper_protocol.py ../shared/data/librispeech OUT

OUT/corpus.csv is all.csv with a `split` column, which is empty for readers who only ever train.
"""

import csv
import sys
from pathlib import Path

from idiovox.formats.corpora.reading import read_corpus, write_manifest

FOLDS = ("a", "b")


def main(data: Path, output: Path) -> None:
    split_of = {
        entry.speaker: fold for fold in FOLDS for entry in read_corpus(data / f"eval-{fold}.csv")
    }
    with (data / "all.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            row | {"path": (data / row["path"]).resolve(), "split": split_of.get(row["speaker"])}
            for row in csv.DictReader(file)
        ]
    write_manifest(output / "corpus.csv", rows)
    lists = [(data / f"trials-{fold}.txt").read_text(encoding="utf-8") for fold in FOLDS]
    (output / "trials.txt").write_text("".join(lists), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
