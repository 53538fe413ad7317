import pytest

from idiovox.errors import InputError
from idiovox.formats import table
from idiovox.formats.scores import lists
from idiovox.formats.scores.trials import read_models, read_trials
from idiovox.recording import Trial as T

LABELLED = [T("m", "x", True), T("m", "y", False)]
UNLABELLED = [T("m", "x"), T("m", "y")]
SIDED = [T("m", "x_A"), T("m", "y_B")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("m x target\nm y nontarget\n", LABELLED),
        ("# a note\n\n m  x\tTARGET\r\nm\ty imp", LABELLED),
        ("m\tx target\nm\ty nontarget\n", LABELLED),
        ("1 m x\n0 m y\n", LABELLED),
        ("m x 1\nm y 0\n", LABELLED),
        ("\ufeffEnroll;Test;Label\nm;x;TRUE\nm;y;FALSE\n;;\n", LABELLED),
        ("m,x,target,\nm,y,nontarget,\n", LABELLED),
        (
            "modelid\tsegmentid\tside\ttargettype\tn\nm\tx\ta\ttarget\t1\nm\ty\ta\tnontarget\t1",
            LABELLED,
        ),
        ("m x\nm y\n", UNLABELLED),
        ("My trials,\n,\nenroll,test\nm,x\nm,y\n", UNLABELLED),
        ("modelid segment side\nm x a\nm y a\n", UNLABELLED),
        ("m f x:A\nm f y:B\n", SIDED),
        ("m f phone/x.sph:A\nm f mic/y.sph:B\n", SIDED),
        ("modelid\tsegmentid\tside\nm\tx.sph\ta\n", [T("m", "x.sph")]),
        ("modelid\tsegmentid\ttargettype\nm\tx\ttarget\nm\ty\tnontarget\n", LABELLED),
        ("model_id,segment_id,leg,truth\nm,x,b,target\n", [T("m", "x_B", True)]),
        ("m x target Y N\nm y nontarget N N\n", LABELLED),
        ("enroll,test,label\nm,x,1.0\nm,y,0.0\n", LABELLED),
        ("m f x A\nm f y B\n", SIDED),
        ("m,x,a\nm,y,b\n", SIDED),
        ("m,x,a,target,eng\nm,y,a,nontarget,eng\n", LABELLED),
        ("1 0 target\n0 1 nontarget\n", [T("1", "0", True), T("0", "1", False)]),
        ("Ann Lee\ttake 1\n", [T("Ann Lee", "take 1")]),
        ("1 a b\n0 a c\n", [T("a", "b", True), T("a", "c", False)]),
    ],
)
def test_layouts(write, text, expected):
    assert read_trials(write("trials", text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("m x target\nm y target\nm z targte", "line 3.*'targte'"),
        ("m x target\nm y target\nm z", "line 3"),
        ("m x\nm y target", "line 2"),
        ("m x 0.5", "not a trial"),
        ("1 x 0\n0 y 1", "first or the last"),
        ("enroll test\n", "no trials"),
        (" \n\n", "empty"),
    ],
)
def test_bad_lists(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_trials(write("trials", text))


def test_lines_keep_their_numbers_in_a_long_list(write, monkeypatch):
    monkeypatch.setattr(table, "_CHARACTERS_AT_ONCE", 7)
    assert read_trials(write("trials", "m x\nm y\n" * 9)) == UNLABELLED * 9
    with pytest.raises(InputError, match="line 19"):
        read_trials(write("trials", "m,x\n\n" * 9 + "m"))


def test_limit(write, monkeypatch):
    monkeypatch.setattr(lists, "MAX_TRIALS", 3)
    with pytest.raises(InputError, match="limit of 3"):
        read_trials(write("trials", "m x\n" * 5))


@pytest.mark.parametrize(
    "text",
    [
        "m x y\nn z\n",
        "m x,y\nn z\n",
        "m x\nn z\nm y\nm x\n",
        "m f x:A,y:A\nn m z:A\n",
        "m f d/x.sph:A d/y.sph:A\nn m z.sph:A\n",
        "m\tx y\nn\tz\n",
        "m;x;y\nn;z;\n",
        "modelid segmentid\nm x\nm y\nn z\n",
        '# Exported\n"modelid";"segmentid";"side"\n"m";"x";"a"\nm;y;a\nn;z;a\n',
        "Our models\t\t\n\nsegmentid\tmodelid\tnote\nx\tm\t\ny\tm\tloud hum\nz\tn\t\n",
        "model_id,gender,segment_id:channel,speaker_id\nm,f,x:a,1\nm,f,y:a,1\nn,m,z:a,2\n",
        "modelid\tsegmentid\tside\nm\tx\ta\nm\ty\ta\nn\tz\ta\n",
    ],
)
def test_models(write, text):
    assert read_models(write("models", text)) == {"m": ["x", "y"], "n": ["z"]}


def test_models_with_sides(write):
    assert read_models(write("models", "m x:A,x:B")) == {"m": ["x_A", "x_B"]}
    with pytest.raises(InputError, match="line 2"):
        read_models(write("models", "m x\nn"))
