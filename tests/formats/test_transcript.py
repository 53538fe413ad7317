import json
from pathlib import Path

import pytest

from idiovox.errors import InputError
from idiovox.formats.transcripts.reading import is_transcript, read_transcript, transcript_beside
from idiovox.frontend.text.normalisation import spoken_words
from idiovox.recording import Passage as P

WHISPERX = {
    "start": 1,
    "end": 5,
    "text": " Gate 9 Thanks",
    "speaker": "S0",
    "words": [
        {"word": "Gate", "start": 1, "end": 2, "speaker": "S0"},
        {"word": "9"},
        {"word": "Thanks", "start": 4, "end": 5, "speaker": "S1"},
    ],
}
CASES = {
    "lines.txt": ("One line.\n\n  Another \n", [P("One line."), P("Another")]),
    "prose.txt": ("He said: go\nNote: no\nend", [P("He said: go"), P("Note: no"), P("end")]),
    "count.lab": ("1 2 3 testing", [P("1 2 3 testing")]),
    "clock.txt": ("10:30 was too late", [P("10:30 was too late")]),
    "labels.txt": (
        "Dr. Ray: Hello.\nStill me.\n[00:01:02] Speaker 2: Hi\nDR. RAY (1:10):\nBye",
        [
            P("Hello.", None, "Dr. Ray"),
            P("Still me.", None, "Dr. Ray"),
            P("Hi", None, "Speaker 2"),
            P("Bye", None, "Dr. Ray"),
        ],
    ),
    "headings.txt": (
        "Anna Lee  0:03\nHello\n\nBo  0:09\nHi",
        [P("Hello", None, "Anna Lee"), P("Hi", None, "Bo")],
    ),
    "fisher.txt": (
        "# fe_03_00001.sph\n# Transcribed\n\n3.76 5.54 A: and i\n\n5.8 6.5 B: (( yes ))\n",
        [P("and i", (3.76, 5.54), "A", 1), P("(( yes ))", (5.8, 6.5), "B", 2)],
    ),
    "sw2001B-ms98-a-trans.text": (
        "sw2001B-ms98-a-0001 0.000000 0.977625 hi um\n",
        [P("hi um", (0, 0.977625), "B", 2)],
    ),
    "audacity.txt": ("0.500000\t1.250000\thello\n", [P("hello", (0.5, 1.25))]),
    "printed.txt": ("[01:00.000 --> 01:05.500]  Hello\n", [P("Hello", (60, 65.5))]),
    "timit.txt": ("0 46797 She had it.\n", [P("She had it.")]),
    "words.ctm": (
        ";; note\nx B 0.7 0.1 there 0.9\nx A 0.1 0.2 hi 1.0 lex anna\n",
        [P("hi", (0.1, 0.3), "anna", 1), P("there", (0.7, 0.8), None, 2)],
    ),
    "zero.ctm": ("x 0 0 1 a\nx 1 1 1 b", [P("a", (0, 1), None, 1), P("b", (1, 2), None, 2)]),
    "mine.ctm": ("other 1 0 1 no\nmine 1 2 1 yes\n", [P("yes", (2, 3), None, 1)]),
    "talk.STM": (
        "t 2 bo 1 2.5 <o,f0,male> so { um / uh } yes\nt 2 gap 3 4\n"
        "t 2 x 4 5 <o> IGNORE_TIME_SEGMENT_IN_SCORING\n",
        [P("so um yes", (1, 2.5), "bo", 2)],
    ),
    "film.srt": (
        "1\n00:00:01,000 --> 00:00:02,500\n{\\an8}<i>Two</i>\nlines\n2\n"
        "01:00:03,000 --> 01:00:04,000\n42\n\n",
        [P("Two lines", (1, 2.5)), P("42", (3603, 3604))],
    ),
    "labelled.srt": (
        "1\n00:00:01,000 --> 00:00:02,000\n[SPEAKER_00]: Hello\n",
        [P("Hello", (1, 2), "SPEAKER_00")],
    ),
    "call.vtt": (
        "WEBVTT\n\nNOTE no\n\nid-1\n00:01.000 --> 00:02.000 align:start\n"
        "<v Anna Lee>You &amp; me</v>\n<v.loud Bo>No\n\nNOTE nor this\n",
        [P("You & me", (1, 2), "Anna Lee"), P("No", (1, 2), "Bo")],
    ),
    "rolling.vtt": (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n \none<00:00:01.500><c> two</c>\n\n"
        "00:02.000 --> 00:02.010\none two\n \n\n00:02.010 --> 00:03.000\none two\nthree\n",
        [P("one two", (1, 2)), P("three", (2.01, 3))],
    ),
    "whisper.json": (
        json.dumps({"text": " Hi.", "segments": [{"start": 0, "end": 2, "text": " Hi."}]}),
        [P("Hi.", (0, 2))],
    ),
    "whisperx.json": (
        json.dumps({"segments": [WHISPERX]}),
        [P("Gate 9", (1, 2), "S0"), P("Thanks", (4, 5), "S1")],
    ),
    "cpp.json": (
        json.dumps({"transcription": [{"offsets": {"from": 500, "to": 900}, "text": " Hi"}]}),
        [P("Hi", (0.5, 0.9))],
    ),
    "alternatives.ctm": (
        "x A * * <ALT_BEGIN>\nx A 1 1 um\nx A * * <ALT>\nx A 1 1 uh\nx A * * <ALT_END>\nx A 2 1 so",
        [P("um", (1, 2), None, 1), P("so", (2, 3), None, 1)],
    ),
    "my take.ctm": ("my take 1 0.5 0.25 so\n", [P("so", (0.5, 0.75), None, 1)]),
    "nested.stm": (
        "t a bo 1 2 { { we / he } left / gone } now\nt a inter_segment_gap 2 3 <o> [noise]\n",
        [P("we left now", (1, 2), "bo", 1)],
    ),
    "sw3000A-ms98-a-trans.text": (
        "sw3000A-ms98-a-0001 0.0 1.5 so {gadgety}\n",
        [P("so gadgety", (0, 1.5), "A", 1)],
    ),
    "faster.txt": ("[0.00s -> 2.50s]  Hello\n", [P("Hello", (0, 2.5))]),
    "stereo.txt": (
        "(speaker 0) Hello\n(speaker ?) Hm\n(speaker 1) Hi\n",
        [P("Hello", None, "speaker 0"), P("Hm"), P("Hi", None, "speaker 1")],
    ),
    "pasted.txt": (
        "Zoë\xa0Lee: Hello\nZoe\u0308 Lee: Again\n",
        [P("Hello", None, "Zoë Lee"), P("Again", None, "Zoë Lee")],
    ),
    "particle.txt": (
        "Bo: a\nEva de Wit: b\nc\nEva de Wit: d\ne\nEva de Wit: f\nand I said: g\n",
        [P("a", None, "Bo"), *(P(t, None, "Eva de Wit") for t in [*"bcdef", "and I said: g"])],
    ),
    "subtitles.txt": ("1\n00:00:01,000 --> 00:00:02,000\nHello\n", [P("Hello", (1, 2))]),
    "teams.txt": (
        "0:0:0.0 --> 0:0:1.250\nAnna Lee\nHello\n0:0:2.90 --> 0:1:4.5\nBo\nHi\n",
        [P("Hello", (0, 1.25), "Anna Lee"), P("Hi", (2.09, 64.005), "Bo")],
    ),
    "teams.vtt": (
        "WEBVTT\n\nab/1-0\n0:0:0.0 --> 0:0:1.20\n<v Bo>Hi</v>\n\n"
        "ab/2-0\n0:0:2.0 --> 0:0:3.0\n<v Al>So",
        [P("Hi", (0, 1.02), "Bo"), P("So", (2, 3), "Al")],
    ),
    "zoom.vtt": (
        "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.000\nAnna: Hello\n\n"
        "2\n00:00:02.000 --> 00:00:03.000\nLi, Bo (he/him): Note: no\n\n"
        "3\n00:00:03.000 --> 00:00:04.000\nkim's phone: Hi\n",
        [
            P("Hello", (1, 2), "Anna"),
            P("Note: no", (2, 3), "Li, Bo (he/him)"),
            P("Hi", (3, 4), "kim's phone"),
        ],
    ),
    "underlined.srt": (
        "1\n00:00:01,000 --> 00:00:02,000\n<u>Go</u> on\n\n"
        "2\n00:00:02,000 --> 00:00:02,200\nGo on\n\n"
        "3\n00:00:02,200 --> 00:00:03,000\nGo <u>on</u>\n\n"
        "4\n00:00:09,000 --> 00:00:10,000\n<u>Go</u> on\n",
        [P("Go on", (1, 3)), P("Go on", (9, 10))],
    ),
    "rolling.srt": (
        "1\n00:00:01,000 --> 00:00:02,000\n\nno\n\n2\n00:00:02,000 --> 00:00:02,010\nno\n \n\n"
        "3\n00:00:02,010 --> 00:00:03,000\nno\nno\n",
        [P("no", (1, 2)), P("no", (2.01, 3))],
    ),
    "spaced.srt": (
        "1\n\n00:00:01,000 --> 00:00:02,000\n\nA --> B\n\n"
        "2\n\n00:00:03,000 --> 00:00:04,000\n\nSo\n",
        [P("A --> B", (1, 2)), P("So", (3, 4))],
    ),
    "number.vtt": (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n42\n\n00:02.000 --> 00:03.000\nSo\n",
        [P("42", (1, 2)), P("So", (2, 3))],
    ),
    "stereo.json": (
        json.dumps(
            {"transcription": [{"offsets": {"from": 0, "to": 900}, "text": "Hi", "speaker": "1"}]}
        ),
        [P("Hi", (0, 0.9), "1")],
    ),
    "faster.json": (
        json.dumps([{"start": 0, "end": 1, "text": " Hi", "words": [[0, 1, " Hi", 0.9]]}]),
        [P("Hi", (0, 1))],
    ),
    "chunks.json": (
        json.dumps(
            {"text": "Hi", "speakers": [], "chunks": [{"timestamp": [2, None], "text": "Hi"}]}
        ),
        [P("Hi", (2, 32))],
    ),
    "diarised.json": (
        json.dumps(
            {"text": "Hi", "speakers": [{"timestamp": [0, 1], "text": "Hi", "speaker": "S"}]}
        ),
        [P("Hi", (0, 1), "S")],
    ),
    "nobody.vtt": (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Speaker0> Hi\n\n"
        "00:02.000 --> 00:03.000\n<v Speaker?> Hm\n",
        [P("Hi", (1, 2), "Speaker0"), P("Hm", (2, 3))],
    ),
    "meet.vtt": (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n(Ann)\nHi\n-\n\n(Bo)\nHm\n\n"
        "00:02.000 --> 00:03.000\n(Bo)\nSo\n",
        [P("Hi", (1, 2), "Ann"), P("Hm", (1, 2), "Bo"), P("So", (2, 3), "Bo")],
    ),
    "midnight.srt": (
        "1\n23:59:50,000 --> 23:59:55,000\nOne\n\n2\n00:00:01,000 --> 00:00:02,000\nTwo\n",
        [P("One"), P("Two")],
    ),
    "undershoot.ctm": (
        "x A -0.01 0.5 so\nx A 1.5 -0.01 a\nx A 2 1 !SIL\n",
        [P("so", (0, 0.5), None, 1), P("a", (1.5, 1.5), None, 1)],
    ),
    "undershoot.stm": ("x A bo -0.000 1 so\n", [P("so", (0, 1), "bo", 1)]),
    "htk.lab": ("0 1000000 sil\n1000000 5000000 so\n", [P("so")]),
    "bare.json": ('{"text": "Hi"}', [P("Hi")]),
}


@pytest.mark.parametrize("name", CASES)
def test_layouts_as_unix_and_windows_save_them(write, name):
    text, expected = CASES[name]
    assert list(read_transcript(write(name, text))) == expected
    assert list(read_transcript(write(name, text.replace("\n", "\r\n"), "utf-8-sig"))) == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ctm", "b 1 0 1 x\nc 1 0 1 y", "several recordings.*'b', 'c'.*'a'"),
        ("a.ctm", "a 1 0 1 x\na 1 0 1", "line 2"),
        ("a.ctm", "a 1 nan 1 x", "'nan' is not a time"),
        ("a.ctm", "a 1 9 -5 x", "line 1: .*can't be negative"),
        ("a.stm", "a 1 s 5 4 x", "before the start"),
        ("a.txt", "1.0 2.0 A: a\n2.0 3.0 B: b\n3.O 4.0 A: c", "line 3"),
        ("a.txt", "café".encode("cp1252"), "save it as UTF-8"),
        ("a.txt", "hello".encode("utf-16-le"), "save it as UTF-8"),
        ("a.txt", "", "empty"),
        ("a.srt", "1\n0:01,0 --> 0:02,0\nSo\n\n2\nOn", "line 6.*no times"),
        ("a.srt", "just words", "no subtitles"),
        ("a.srt", "1\n0:01,0 --> 0:02,0\nSo\n\n2\n00:00:03,000 -> 00:00:04,000\nOn", "line 6"),
        ("a.json", '{"segments": [', "not valid JSON"),
        ("a.json", '{"camera": 1}', "not Whisper's"),
        pytest.param("a.json", "[" * 100_000, "not Whisper's", id="nested"),
        ("a.TextGrid", "words", "not a TextGrid"),
        ("a.docx", "words", "must end in"),
    ],
)
def test_bad_transcripts(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_transcript(write(name, content))


def test_transcript_beside_goes_by_preference(tmp_path, write):
    audio = write("take.1.wav")
    write("take.txt")
    assert transcript_beside(audio) is None
    for name in ("take.1.TextGrid", "take.1.TXT", "take.1.srt", "take.1.ctm"):
        path = write(name)
        assert transcript_beside(audio).samefile(path)
    assert is_transcript(Path("A.TEXTGRID"))
    assert not is_transcript(audio)


def test_a_pause_label_within_a_line_is_no_word():
    assert spoken_words("so #SIL# we !SIL left, #1") == ["so", "we", "left", "number", "one"]
