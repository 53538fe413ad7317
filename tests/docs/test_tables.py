"""The examples in the tables of docs/formats.md are read as the page says."""

import re

from docs.pages import source
from idiovox.formats.transcripts.reading import read_transcript
from idiovox.frontend.text.normalisation import spoken_words


def rows(header):
    table = source("docs/formats.md").partition(f"\n{header}\n")[2].partition("\n\n")[0]
    found = [line.strip("|").split("|") for line in table.splitlines()[1:]]
    assert found
    return found


def test_words_as_spoken():
    for written, said in rows("| written | read as |"):
        pairs = [(written, said)]
        if ";" in said:  # several spellings of each word
            pairs = [
                (spelling, word)
                for group, word in zip(written.split(";"), said.split(";"), strict=True)
                for spelling in group.split(",")
            ]
        for texts, words in pairs:
            read = [word for text in re.findall("`(.+?)`", texts) for word in spoken_words(text)]
            assert (read or ["nothing"]) == words.replace(",", " ").split()


def test_layouts_of_plain_text(tmp_path):
    for layout, example, _ in rows("| layout | example | note |"):
        line = re.findall("`(.+?)`", example)[0] + "\nHello." * ("text below" in example)
        (path := tmp_path / "line.txt").write_text(line, "utf-8")
        (passage,) = read_transcript(path)
        assert line.endswith(passage.text) and not re.search(r"[\d:]", passage.text), layout
