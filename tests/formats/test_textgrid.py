import shutil
import subprocess

import pytest

from idiovox.errors import InputError
from idiovox.formats.selection import parse_selection
from idiovox.formats.transcripts.reading import read_transcript
from idiovox.formats.transcripts.textgrid import read_tiers, write_textgrid
from idiovox.recording import Passage as P

PRAAT = shutil.which("praat")
needs_praat = pytest.mark.skipif(not PRAAT, reason="Praat is not installed")
OURS = {
    "words": [(0.5, 1.0, "café"), (1.0, 2.0, 'say "ʃ"')],
    "syllables": [(0.5, 1.0, "K AE")],
    "phones": [],
}
SPOKEN = (P("café", (0.5, 1.0)), P('say "ʃ"', (1.0, 2.0)))


def praat(write, script):
    command = [PRAAT, "--run", "--no-pref-files", write("script.praat", script)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_our_output_reads_back_as_its_words(tmp_path):
    write_textgrid(tmp_path / "a.TextGrid", OURS, 3.0)
    assert read_transcript(tmp_path / "a.TextGrid") == SPOKEN


def test_intervals_are_fitted(tmp_path):
    intervals = [(1e-5, 0.1 + 0.2, "a"), (0.3, 0.3, "none"), (0.29, 1.01, "b")]
    write_textgrid(tmp_path / "a.TextGrid", {"words": intervals}, 1.0)
    assert read_tiers(tmp_path / "a.TextGrid") == {"words": [(0, 0.3, "a"), (0.3, 1, "b")]}


@pytest.mark.parametrize(
    ("ending", "cause"), [('1\n2\n"b"', "lacks a line end"), ('0.5\n2\n"b"\n', "overlap")]
)
def test_no_interval_is_lost_in_silence(write, ending, cause):
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n2\n<exists>\n1\n'
    tier = '"IntervalTier"\n"words"\n0\n2\n2\n0\n1\n"a"\n'
    for encoding in ("utf-8", "utf-16"):
        with pytest.raises(InputError, match=cause):
            read_tiers(write("a.TextGrid", head + tier + ending, encoding))


@needs_praat
@pytest.mark.parametrize("form", ["text", "short text"])
def test_praat_opens_ours_and_we_open_praats(tmp_path, write, form):
    write_textgrid(tmp_path / "a.TextGrid", OURS, 3.0)
    script = (
        'Read from file: "a.TextGrid"\nn = Get number of intervals: 1\nwriteInfoLine: n\n'
        f'Insert point tier: 1, "marks"\nSave as {form} file: "b.TextGrid"\n'
    )
    assert praat(write, script).strip() == "4"
    assert (tmp_path / "b.TextGrid").read_bytes().startswith(b"\xfe\xff")
    assert read_transcript(tmp_path / "b.TextGrid") == SPOKEN


def test_speakers_tiers(tmp_path):
    tiers = {
        "Anna": [(0, 4, "hello there")],
        "Anna - words": [(0, 1, "hello"), (1, 2, "sp"), (2, 4, "there")],
        "Anna - phones": [(0, 1, "HH")],
        "Bo": [(3, 6, "hi")],
        "notes": [(0, 6, "a door")],
    }
    path = tmp_path / "a.TextGrid"
    write_textgrid(path, tiers, 6)
    assert read_transcript(path) == (
        P("hello", (0, 1), "Anna"),
        P("there", (2, 4), "Anna"),
        P("hi", (3, 6), "Bo"),
    )
    assert parse_selection(f"tier={path}:Anna").spans == ((0, 3),)
    assert parse_selection("tier=a.TextGrid:Bo", tmp_path).spans == ((4, 6),)
    assert parse_selection(f"tier={path}:Anna - words").spans == ((0, 1), (2, 3))
