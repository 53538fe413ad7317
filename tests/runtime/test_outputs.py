"""No output replaces a file of another kind, whatever that file is called."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from safetensors.numpy import save

import idiovox
from idiovox.errors import InputError
from idiovox.formats.audio.reading import encode_wav
from idiovox.frontend.pipeline import FrontEnd
from idiovox.model.file import write_model
from idiovox.runtime.files import write_text
from idiovox.runtime.kinds import HEAD_BYTES, Kind, kind_of


@pytest.fixture(scope="module")
def contents(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("kinds")
    write_model(folder / "model", {"weights": np.ones(3)})
    with closing(sqlite3.connect(folder / "library")) as db:
        db.execute("CREATE TABLE recordings (id)")
    return {
        "library": (folder / "library").read_bytes(),
        "model": (folder / "model").read_bytes(),
        "opus": (examples / "anna-1.opus").read_bytes(),
        "silent wav": encode_wav(np.zeros(100)),
        "sphere": b"NIST_1A\n   1024\nend_head\n".ljust(1024) + b"\x7e\xff" * 100,
        "other safetensors": save({"format": np.ones(1)}),
        "text": "anna beth target ☃\n".encode(),
        "utf-16": "ooTextFile ə".encode("utf-16"),
        "long text": b"a" + "é".encode() * HEAD_BYTES,  # a letter lies across the head's end
    }


def test_kinds(contents, tmp_path):
    expected = {"library": Kind.LIBRARY, "model": Kind.MODEL}
    expected |= dict.fromkeys(["text", "utf-16", "long text"], Kind.TEXT)
    for name, content in contents.items():
        (path := tmp_path / "file.txt").write_bytes(content)
        assert kind_of(path) == expected.get(name, Kind.OTHER), name


def test_each_writer_replaces_only_its_own_kind(contents, tmp_path):
    writers = {
        Kind.TEXT: lambda path: write_text(path, ["new"]),
        Kind.MODEL: lambda path: write_model(path, "new"),
    }
    (link := tmp_path / "link").symlink_to(path := tmp_path / "file")
    for kind, write in writers.items():
        for content in contents.values():
            path.write_bytes(content)
            if kind_of(path) == kind:
                write(link)
                assert b"new" in path.read_bytes()
            else:
                with pytest.raises(InputError, match=r"link: this file holds .* left as it is"):
                    write(link)
                assert path.read_bytes() == content
        path.write_bytes(b"")  # as mktemp leaves it
        write(path)
        assert kind_of(path) == kind


@pytest.fixture
def folder(tmp_path, monkeypatch, examples):
    """A corpus and a trial list, where analysing any recording fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(FrontEnd, "hear", lambda *_: pytest.fail("it should have refused by now"))
    (tmp_path / "a.opus").write_bytes((examples / "anna-1.opus").read_bytes())
    (tmp_path / "a.txt").write_text("hello")
    (tmp_path / "c.csv").write_text("path,speaker,session\na.opus,anna,1\n")
    (tmp_path / "trials").write_text("a a target\n")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("score c.csv --trials trials -o out", "out"),
        ("fuse s --train s --trials trials -o out", "out"),
        ("train c.csv -o out", "out"),
        ("adapt c.csv -o out", "out"),
        ("embeddings m vectors -o out", "out"),
        ("compare a.opus a.opus --report out.html", "out.html"),
        ("audit c.csv c.csv --report out.html", "out.html"),
        ("evaluate s --trials trials --plots .", "tippett.png"),
        ("experiment bins c.csv -o .", "bins.png"),
        ("analyze a.opus -o .", "a.csv"),
    ],
)
def test_commands_refuse_before_their_work(run, folder, contents, command, output):
    takes_a_model = command.startswith(("train", "adapt", "embeddings"))
    for victim in ("library", "opus", "text" if takes_a_model else "model"):
        (folder / output).write_bytes(contents[victim])
        result = run(*command.split())
        assert (result.code, f"{output}: this file holds" in result.err) == (2, True)
        assert (folder / output).read_bytes() == contents[victim]


def test_scores_spare_the_corpus_transcripts(run, folder):
    result = run("score", "c.csv", "--trials", "trials", "-o", "a.txt")
    assert (result.code, "one of the inputs" in result.err) == (2, True)


@pytest.mark.parametrize("name", ["corrected.TextGrid", "turns.rttm", "talk.VTT"])
def test_scores_and_reports_spare_an_annotation(tmp_path, name):
    (path := tmp_path / name).write_text("corrected by hand")
    with pytest.raises(InputError, match="holds a transcript or an annotation"):
        write_text(path, ["scores"])
    assert path.read_text() == "corrected by hand"


def test_saving_a_model_spares_a_recording(model, folder):
    with pytest.raises(InputError, match="holds audio"):
        idiovox.Model.save(model, folder / "a.opus")


def test_fetch_replaces_nothing(run, folder, contents):
    path = folder / "onnx-community/pyannote-segmentation-3.0/onnx/model.onnx"
    path.parent.mkdir(parents=True)
    path.write_bytes(contents["library"])
    assert run("fetch", "-o", folder).code == 2
    assert path.read_bytes() == contents["library"]
