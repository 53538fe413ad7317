import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sounds import save

from idiovox.errors import InputError
from idiovox.formats.selection import parse_selection
from idiovox.formats.transcripts.rttm import read_rttm, write_rttm
from idiovox.recording import Selection
from idiovox.spans import intersect, subtract, union

SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=6)


@settings(derandomize=True, deadline=None)
@given(SPANS, SPANS)
def test_span_arithmetic_agrees_with_sets(first, second):
    def seconds(spans):
        return {second for start, end in spans for second in range(start, end)}

    a, b = seconds(first), seconds(second)
    for operation, expected in ((union, a | b), (subtract, a - b), (intersect, a & b)):
        spans = operation(first, second)
        edges = [edge for span in spans for edge in span]
        assert seconds(spans) == expected
        assert edges == sorted(set(edges))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", Selection()),
        ("channel=B", Selection(channel=2)),
        ("time=55-80,12-40,30-41.5", Selection(spans=((12, 41.5), (55, 80)))),
        ("time=1:05 – 1:00:00", Selection(spans=((65, 3600),))),
        (" Channel = 2 ; voice=1; time=5-;", Selection(2, ((5, math.inf),), 1)),
        ("time=5-;time=0-9", Selection(spans=((5, 9),))),
    ],
)
def test_selections(text, expected):
    assert parse_selection(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("channel=0", "from 1"),
        ("voice=1;voice=2", "twice"),
        ("time=40-12", "before the start"),
        ("time=12,5-40", "not a stretch"),
        ("time=0-1;time=2-3", "no time"),
        ("left", "expected channel=2"),
        ("rttm=a.rttm", "FILE:NAME"),
        ("rttm=gone.rttm:a", "no such file"),
    ],
)
def test_bad_selections(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_selection(text)


def test_rttm_leaves_out_overlap(tmp_path):
    path = tmp_path / "a;b.rttm"
    write_rttm(path, "my talk", {"Zoë": [(0.1, 5), (8, 9)], "x:y": [(2, 3)]})
    assert path.read_text("utf-8").startswith(
        "SPEAKER my_talk 1 0.100 4.900 <NA> <NA> Zoë <NA> <NA>"
    )
    assert parse_selection("rttm=a;b.rttm:Zoë; time=0-6", tmp_path).spans == ((0.1, 2), (3, 5))
    with pytest.raises(InputError, match="no time"):
        parse_selection(f"rttm={path}:x:y")
    with pytest.raises(InputError, match="it has 'Zoë', 'x:y'"):
        parse_selection(f"rttm={path}:Bo")


def test_rttm_of_several_recordings(write):
    path = write("all.rttm", "SPEAKER a 1 0 2 <NA> <NA> s\nSPEAKER b 1 5 2 <NA> <NA> s\n")
    assert parse_selection(f"rttm={path}:s", recording=Path("x/b.wav")).spans == ((5, 7),)
    with pytest.raises(InputError, match="several recordings"):
        read_rttm(path)


def test_a_name_with_a_space_does_not_merge_speakers(write):
    turns = "".join(f"SPEAKER a 1 {n} 1 <NA> <NA> Speaker {n} <NA> <NA>\n" for n in (1, 2))
    with pytest.raises(InputError, match=r"line 1.*can't hold spaces"):
        parse_selection(f"rttm={write('a.rttm', turns)}:Speaker")


def rttm(*turns):
    line = "SPEAKER call {1} {2} {3} <NA> <NA> {0} <NA> <NA>\n"
    return "".join(line.format(*turn) for turn in turns)


@pytest.mark.parametrize("labels", ["12", "AB", "01"])
def test_a_speaker_on_a_channel_of_their_own_keeps_the_overlap(tmp_path, write, labels):
    path = write("call.rttm", rttm(("A", labels[0], 0, 5), ("B", labels[1], 3, 5)))
    stereo = save(tmp_path / "call.wav", np.zeros((800, 2)))
    assert parse_selection(f"rttm={path}:A", recording=stereo) == Selection(1, ((0, 5),))
    assert parse_selection(f"rttm={path}:B;channel=2") == Selection(2, ((3, 8),))
    with pytest.raises(InputError, match=r"call\.rttm: 'B' talks on channel 2, but channel 1 is"):
        parse_selection(f"rttm={path}:B;channel=1")


def test_channels_that_were_mixed_down_overlap(tmp_path, write):
    path = write("call.rttm", rttm(("A", 1, 0, 5), ("B", 2, 3, 5)))
    mono = save(tmp_path / "call.wav", np.zeros(800))
    assert parse_selection(f"rttm={path}:A", recording=mono) == Selection(None, ((0, 3),))
    assert parse_selection(f"rttm={path}:B", samples=np.zeros(800)) == Selection(None, ((5, 8),))


def test_channel_1_alone_is_a_diarisers_placeholder(tmp_path):
    path = tmp_path / "call.rttm"
    write_rttm(path, "call", {"A": [(0, 5)]})
    assert parse_selection(f"rttm={path}:A").channel is None
    assert parse_selection(f"channel=2;rttm={path}:A").channel == 2
    write_rttm(path, "call", {"A": [(0, 5)]}, channel=2)
    assert parse_selection(f"rttm={path}:A").channel == 2


def test_a_speaker_on_two_channels_needs_a_choice(write):
    path = write("call.rttm", rttm(("A", 1, 0, 5), ("A", 2, 6, 1)))
    with pytest.raises(InputError, match="channel 1 and 2; select one"):
        parse_selection(f"rttm={path}:A")
    assert parse_selection(f"rttm={path}:A;channel=2") == Selection(2, ((6, 7),))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from("ABCD"), st.integers(0, 9), st.integers(1, 4))))
def test_rttm_agrees_with_counting_seconds(tmp_path_factory, turns):
    channels = {"A": 2, "B": 2, "C": 1, "D": 3}
    turns = [("A", 20, 1), *turns]
    path = tmp_path_factory.getbasetemp() / "call.rttm"
    path.write_text(rttm(*((name, channels[name], *times) for name, *times in turns)))
    talking = {(name, start + i) for name, start, length in turns for i in range(length)}
    alone = [(t, t + 1) for name, t in talking if name == "A" and ("B", t) not in talking]
    assert parse_selection(f"rttm={path}:A") == Selection(2, union(alone))
