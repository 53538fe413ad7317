import shutil
import subprocess

import pytest

from idiovox.errors import InputError
from idiovox.formats.selection import parse_selection
from idiovox.formats.transcripts.reading import read_transcript
from idiovox.formats.transcripts.textgrid import read_manual_alignment, read_tiers, write_textgrid
from idiovox.recording import Passage as P

PRAAT = shutil.which("praat")
needs_praat = pytest.mark.skipif(not PRAAT, reason="Praat is not installed")
OURS = {
    "words": [(0.5, 1.0, "café"), (1.0, 2.0, 'say "ʃ"')],
    "syllables": [(0.5, 1.0, "K AE")],
    "phones": [],
}
SPOKEN = (P("café", (0.5, 1.0)), P('say "ʃ"', (1.0, 2.0)))


def grid(**tiers):
    text = f'"ooTextFile"\n"TextGrid" 0 9 <exists> {len(tiers)}\n'
    for name, intervals in tiers.items():
        text += f'"IntervalTier" "{name}" 0 9 {len(intervals)}\n'
        text += "".join(f'{start} {end} "{label}"\n' for start, end, label in intervals)
    return text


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


def test_time_before_the_recording_is_left_out(write):
    path = write("a.TextGrid", grid(words=[(-2, -0.5, "lost"), (-0.5, 1, "kept")]))
    assert read_transcript(path) == (P("kept", (0, 1)),)
    assert [word.span for word in read_manual_alignment(path)] == [(0, 1)]
    assert parse_selection(f"tier={path}:words").spans == ((0, 1),)


@pytest.mark.parametrize(
    "pause", ["#SIL#", "#SP#", "SIL", "sp", "!SIL", "<p:>", "<eps>", "[silence]", "{SL}", "_", " "]
)
def test_a_marked_pause_is_no_word_and_no_turn(write, pause):
    words = [(0, 1, "silence"), (1, 3, pause), (3, 4, "pause")]
    phones = [(0, 1, "S"), (1, 3, pause), (3, 4, "P")]
    path = write("a.TextGrid", grid(words=words, phones=phones))
    assert read_transcript(path) == (P("silence", (0, 1)), P("pause", (3, 4)))
    assert [word.phones for word in read_manual_alignment(path)] == [(phones[0],), (phones[2],)]
    assert parse_selection(f"tier={path}:words").spans == ((0, 1), (3, 4))


def test_praats_silences_select_what_sounds(write):
    path = write("a.TextGrid", grid(silences=[(0, 2, "silent"), (2, 5, "sounding")]))
    assert parse_selection(f"tier={path}:silences").spans == ((2, 5),)
    with pytest.raises(InputError, match="no interval tier holds words"):
        read_transcript(path)


def test_words_that_overlap_or_have_no_length_keep_their_phones(write):
    words = [(1, 2, "c"), (0, 0.5001, "a"), (0.5, 1, "b"), (2, 2, "d")]
    phones = [(0, 0.5, "EY"), (0.5, 1, "B"), (1, 2, "S"), (3, 4, "M")]
    manual = read_manual_alignment(write("a.TextGrid", grid(words=words, phones=phones)))
    found = [(word.text, [label for *_, label in word.phones]) for word in manual]
    assert found == [("a", ["EY"]), ("b", ["B"]), ("c", ["S"]), ("d", []), ("", ["M"])]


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
