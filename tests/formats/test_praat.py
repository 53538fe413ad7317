"""A TextGrid's syntax, against its manual and, where it is installed, against Praat."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from idiovox.errors import InputError
from idiovox.formats.transcripts.praat import Tier, parse_textgrid

HEAD = 'File type = "ooTextFile"\nObject class = "TextGrid"\n'
LONG = (
    HEAD
    + """
xmin = -0.5
xmax = 2
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "TextTier"
        name = "bell"
        xmin = -0.5
        xmax = 2
        points: size = 1
        points [1]:
            time = 1.5
            mark = "ding!"
    item [2]:
        class = "IntervalTier"
        name = "words"
        xmin = -0.5
        xmax = 2
        intervals: size = 2
        intervals [1]:
            xmin = -0.5
            xmax = 7e-05
            text = "item [laughs]"
        intervals [2]:
            xmin = 7e-05
            xmax = 2
            text = "say ""ʃ""
xmin = 3"
"""
)
LAST_LABEL = '"say ""ʃ""\nxmin = 3"'
SHORT = (
    f'{HEAD}-0.5\n2\n<exists>\n2\n"TextTier"\n"bell"\n-0.5\n2\n1\n1.5\n"ding!"\n'
    f'"IntervalTier"\n"words"\n-0.5\n2\n2\n-0.5\n7e-05\n"item [laughs]"\n7e-05\n2\n{LAST_LABEL}'
)
CHRONOLOGICAL = f"""\
"Praat chronological TextGrid text file"
-0.5 2   ! Time domain.
2   ! Number of tiers.
"TextTier" "bell" -0.5 2
"IntervalTier" "words" -0.5 2

! words:
2 -0.5 7e-05
  "item [laughs]"
2 7e-05 2
  {LAST_LABEL}
1 1.5
  "ding!"
"""
FORMS = {
    "long": LONG,
    "short": SHORT,
    "old short": SHORT.replace(HEAD, 'File type = "ooTextFile short"\n"TextGrid"\n\n'),
    "chronological": CHRONOLOGICAL,
    "commented": LONG.replace("xmax = 2", 'xmax = 2s ! or 3, "at most"'),
    "unspaced": LONG.replace("xmax = ", "xmax="),
    "understated": LONG.replace("size = 2", "size = 1"),
}
TIERS = [
    Tier("bell", True, [(1.5, 1.5, "ding!")]),
    Tier("words", False, [(-0.5, 0.00007, "item [laughs]"), (0.00007, 2, 'say "ʃ"\nxmin = 3')]),
]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_holds_the_same(write, form):
    for encoding, line_end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")):
        path = write("a.TextGrid", FORMS[form].replace("\n", line_end), encoding)
        assert parse_textgrid(path) == TIERS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LONG.replace("7e-05", "0,5"), "line 26: '0,5' is not a number"),
        (LONG.replace("7e-05", "1e999"), "line 26: '1e999' is not a number"),
        (LONG.replace("7e-05", "3"), "line 30: the end, 2, comes before the start, 3"),
        (LONG.replace("[laughs]", '"one"'), "line 27: .* not written twice"),
        (LONG.replace("time = 1.5", ""), "line 17: expected a number"),
        (LONG.replace("TextTier", "PitchTier"), "line 10: expected IntervalTier"),
        (LONG.replace('"TextGrid"', '"Pitch 1"'), "not a TextGrid"),
        (CHRONOLOGICAL.replace("1 1.5", "3 1.5"), "no tier 3"),
        (b"ooBinaryFile\x08TextGrid", "binary"),
        (SHORT.replace("ʃ", "é").encode("latin-1"), "save it as UTF-8"),
    ],
    ids=lambda value: value if len(value) < 60 and isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_line(write, content, cause):
    with pytest.raises(InputError, match=f"a.TextGrid.*{cause}"):
        parse_textgrid(write("a.TextGrid", content))


def test_a_cut_file_never_passes_for_whole(write):
    whole = SHORT.replace(LAST_LABEL, '"end"')
    for length in range(len(whole)):
        with pytest.raises(InputError):
            parse_textgrid(write("a.TextGrid", whole[:length]))


LABELS = st.lists(
    st.sampled_from([*'"!<>=-1 \nʃ', "item [1]:", "xmin = 2", "IntervalTier"]), max_size=4
).map("".join)
TIMES = st.floats(-100, 100, allow_subnormal=False)
COMMENTS = st.sampled_from([" ", "\n", "\t\n\n", " xmin = ", " item [3]:\n", ' ! 1 "a" <b>\n'])


@st.composite
def tiers(draw):
    times = sorted(draw(st.sets(TIMES, min_size=2, max_size=4)))
    holds_points = draw(st.booleans())
    spans = zip(times, times, strict=True) if holds_points else pairwise(times)
    name = draw(LABELS).replace("\n", "")  # Praat repeats it in a comment of one line
    return Tier(name, holds_points, [(start, end, draw(LABELS)) for start, end in spans])


@st.composite
def grids(draw):
    """Tiers, and a text that holds them with any comments between the values."""

    def string(text):
        return '"' + text.replace('"', '""') + '"'

    made = draw(st.lists(tiers(), min_size=1, max_size=3))
    values = [-100, 100, "<exists>", len(made)]
    for tier in made:
        kind = "TextTier" if tier.holds_points else "IntervalTier"
        values += [string(kind), string(tier.name), -100, 100, len(tier.intervals)]
        for start, end, label in tier.intervals:
            values += [start, string(label)] if tier.holds_points else [start, end, string(label)]
    return made, HEAD + "".join(f"{value}{draw(COMMENTS)}" for value in values)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(grids())
def test_comments_and_layout_change_nothing(tmp_path_factory, grid):
    made, text = grid
    path = tmp_path_factory.getbasetemp() / "made.TextGrid"
    path.write_text(text, "utf-8")
    assert parse_textgrid(path) == made


def test_praat_reads_the_same_and_we_read_what_it_saves(tmp_path):
    parselmouth = pytest.importorskip("parselmouth")
    made, saved = tmp_path / "made.TextGrid", tmp_path / "saved.TextGrid"

    @settings(derandomize=True, deadline=None, max_examples=60)
    @given(grids())
    def check(grid):
        expected, text = grid
        made.write_text(text, "utf-8")
        opened = parselmouth.read(str(made))
        for form in ("text", "short text", "chronological text"):
            parselmouth.praat.call(opened, f"Save as {form} file", str(saved))
            assert parse_textgrid(saved) == expected

    check()
