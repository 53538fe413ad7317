"""Transcripts that meeting programs save as text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.formats.transcripts.reading import read_transcript
from idiovox.recording import Passage as P

TURNS = [("Ann Lee", "Shall we start?"), ("Bo", "Yes."), ("Ann Lee", "See you at 9:30")]
LAYOUTS = [
    "[{name}] 09:10:0{n}\n{text}\n",
    "[{name}] 9:10:0{n} PM\n{text}\n",
    "[{name}] 09:10:0{n} {text}",
    "{name}  0:0{n}  \n{text}\n",
    "{name}\t1:02:0{n}\n{text}",
    "{name}   9:1{n}\u202fa.m.\n{text}",
    "{name}   0:0{n} {text}",
    "{name} 0:0{n}\n{text}",
    "{name} 9:1{n} AM\n{text}",
    "{name} (00:0{n}):\n{text}",
    "{name} [00:0{n} - 00:09]\n{text}",
    "{name} | 00:0{n}\n{text}",
    "{name}\n0:0{n}\n{text}",
    "00:00:0{n} {name}\n{text}",
    "@0:0{n} - {name}\n{text}",
    "[9:1{n} AM] {name}\n{text}",
    "[2024-01-05 09:10:0{n}] {name}: {text}",
    "9:1{n} PM {name}: {text}",
    "0:0{n} {name}: {text}",
    "{name} (9:1{n} pm): {text}",
    "00:0{n}:00\n\n{name}: {text}",
    "09:10:0{n} --> 09:10:09\n{name}: {text}\n",
]


def written(layout, turns):
    lines = (layout.format(name=name, text=text, n=n) for n, (name, text) in enumerate(turns))
    return "\n".join(lines)


def passages(turns):
    return tuple(P(text, None, name) for name, text in turns)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_names_are_speakers_and_clocks_are_neither_words_nor_times(write, layout):
    assert read_transcript(write("a.txt", written(layout, TURNS))) == passages(TURNS)


NAMES = st.sampled_from(
    ["Any Name - Team", "kim's iPhone (2)", "Li, Bo [she/her]", "李明", "+1 555 0100", "a@b.org"]
)
SPEECH = st.sampled_from(
    ["Yes.", "Note: it is late", "At 9:30", "10:30 is fine", "[laughs] 9:30 then"]
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(["[{name}] 23:59:0{n}\n{text}\n", "{name}   0:0{n}\n{text}"]),
    st.lists(st.tuples(NAMES, SPEECH), min_size=1, max_size=6),
)
def test_people_may_name_themselves_and_say_anything(tmp_path_factory, layout, turns):
    path = tmp_path_factory.getbasetemp() / "captions.txt"
    path.write_text(written(layout, turns), "utf-8")
    assert read_transcript(path) == passages(turns)


def test_someone_oddly_named_who_speaks_once_is_not_merged(write):
    turns = [*TURNS[:2], ("kim's phone", "Hello."), *TURNS]
    assert read_transcript(write("a.txt", written("{name} 0:0{n}\n{text}", turns))) == passages(
        turns
    )


@pytest.mark.parametrize(
    ("above", "layout", "below"),
    [
        (
            "Sync (2024-01-05 10:00 GMT) - Transcript\nAttendees\nAnn Lee, Bo\nTranscript",
            "{name}: {text}",
            "Meeting ended after 00:18:05 👋\nThis editable transcript was computer generated and "
            "might contain errors.",
        ),
        (
            "Sync-Meeting Recording\nJune 3, 2026, 4:00PM\n1h 1m 6s\nBo started transcription",
            "{name}   0:0{n}\n{text}",
            "Bo stopped transcription",
        ),
        (
            "Sync\nSUMMARY KEYWORDS\nstart, see\nSPEAKERS\nAnn Lee, Bo",
            "{name}  0:0{n}\n{text}",
            "Transcribed by https://otter.ai",
        ),
    ],
    ids=["Meet", "Teams", "Otter"],
)
def test_the_programs_own_words_are_nobodys(write, above, layout, below):
    path = write("a.txt", f"{above}\n{written(layout, TURNS)}\n{below}")
    assert read_transcript(path) == passages(TURNS)


@pytest.mark.parametrize("layout", ["09:10:0{n} {text}", "0:0{n} {text}", "9:1{n} AM\n{text}"])
def test_captions_that_name_nobody(write, layout):
    turns = [(None, text) for text in ("Okay", "Okay", "so we began", "and we went on")]
    assert read_transcript(write("a.txt", written(layout, turns))) == passages(turns)


def test_speech_about_times_stays_speech(write):
    lines = [
        "we met at 9:30",
        "it rained",
        "we left at 10:15",
        "11:00 was late",
        "Transcript",
        "so",
    ]
    assert read_transcript(write("a.txt", "\n".join(lines))) == tuple(map(P, lines))
