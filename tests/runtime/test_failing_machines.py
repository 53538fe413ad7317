"""Poor encodings, streams that fail and memory that runs out: one message, and no traceback."""

import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest

from idiovox.errors import InputError, memory_errors
from idiovox.formats.audio.reading import read_audio
from idiovox.frontend.pipeline import FrontEnd
from idiovox.recording import Recording
from idiovox.runtime.batches import run_batch
from idiovox.runtime.sessions import session

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Linux's devices and file names")
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def shell(arguments, folder=None, stdout=subprocess.PIPE, **settings):
    command = f'"{sys.executable}" -m idiovox {arguments}'
    environment = os.environ | {"PYTHONUNBUFFERED": ""} | settings
    streams = {"stdout": stdout, "stderr": subprocess.PIPE}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, **streams)


@pytest.fixture
def folder(tmp_path, examples):
    """Anna under a Japanese name, and under one in Latin-1."""
    for old, new in (("anna-1", "録音"), ("anna-2", os.fsdecode(b"caf\xe9"))):
        for suffix in (".opus", ".txt"):
            shutil.copy(examples / f"{old}{suffix}", tmp_path / f"{new}{suffix}")
    return tmp_path


@pytest.mark.parametrize("settings", [{"PYTHONIOENCODING": "cp1252"}, ASCII])
def test_any_name_is_printed_and_reported_in_any_encoding(folder, settings):
    result = shell("compare 録音.opus caf*.opus --report r.html", folder, **settings)
    assert (result.returncode, b"Traceback" in result.stderr) == (0, False)
    assert b"caf\\udce9.opus" in result.stdout
    assert b"\\u201" not in result.stdout  # our own quotes and dashes stay readable
    assert "caf\\udce9.opus" in (folder / "r.html").read_text(encoding="utf-8")


def test_a_name_that_is_not_utf8_in_json_tables_and_libraries(run, folder):
    (odd,) = folder.glob("caf*.opus")
    recordings = json.loads(run("compare", odd, folder / "録音.opus", "--json").out)["recordings"]
    assert Path(recordings[0]["path"]) == odd
    assert run("analyze", odd, "-o", folder / "out").code == 0
    assert "caf\\udce9" in (folder / "out" / f"{odd.stem}.rttm").read_text(encoding="utf-8")
    assert run("enroll", "Anna", odd, "--library", folder / f"{odd.stem}.sqlite").code == 0


def test_a_listed_name_that_the_locale_lacks_is_explained(folder):
    (folder / "c.csv").write_text("path\n録音.opus\n", encoding="utf-8")
    result = shell("analyze c.csv -o out", folder, **ASCII)
    assert result.returncode == 2
    assert result.stderr.endswith(b"this locale can't spell the name; set PYTHONUTF8=1\n")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_an_answer_that_is_lost_is_a_failure(unbuffered):
    for redirection, number in (("> /dev/full", errno.ENOSPC), (">&-", errno.EBADF)):
        result = shell(f"cache --json {redirection}", PYTHONUNBUFFERED=unbuffered)
        message = f"idiovox: can't write the output: {os.strerror(number)}\n"
        assert (result.returncode, result.stderr.decode()) == (2, message)
    reader, writer = os.pipe()
    os.close(reader)
    result = shell("cache --json", stdout=writer, PYTHONUNBUFFERED=unbuffered)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize("redirection", ["2>&-", "2> /dev/full"])
def test_an_error_with_nowhere_to_go_keeps_its_code(redirection):
    result = shell(f"cache --limit lots {redirection}")
    assert (result.returncode, result.stdout) == (2, b"")


def exhaust_onnx_runtime(*_):
    onnx = pytest.importorskip("onnx")
    petabytes = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        zeros (int64[1] shape) => (float[n] all) { all = ConstantOfShape(shape) }""")
    session(petabytes.SerializeToString()).run(None, {"shape": np.array([10**15])})


@pytest.mark.parametrize("exhaust", [exhaust_onnx_runtime, lambda *_: np.empty(10**15)])
def test_running_out_of_memory_is_one_message(run, examples, monkeypatch, exhaust):
    monkeypatch.setattr(FrontEnd, "hear", exhaust)
    result = run("compare", examples / "anna-1.opus", examples / "anna-2.opus")
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert "ran out of memory" in result.err


@pytest.mark.parametrize("megabytes", [80, 200])
def test_a_limit_that_stops_even_the_imports(examples, megabytes):
    program = f"ulimit -v {megabytes}000; '{sys.executable}' -m idiovox compare anna-?.opus"
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    result = subprocess.run(program, shell=True, cwd=examples, env=environment, capture_output=True)
    assert result.returncode != 0
    assert b"Traceback" not in result.stderr


def test_other_failures_are_not_blamed_on_memory():
    with pytest.raises(RuntimeError), memory_errors():
        raise RuntimeError("a fault of ours")


def test_a_decoder_without_memory_does_not_blame_the_audio(examples, monkeypatch):
    def exhaust(*_, **__):
        raise av.error.MemoryError(errno.ENOMEM, "Cannot allocate memory")

    for step in ("AudioResampler", "open"):
        monkeypatch.setattr(av, step, exhaust)
        with pytest.raises(InputError, match=r"anna-1\.opus: ran out of memory"):
            read_audio(examples / "anna-1.opus")


def test_in_a_batch_it_costs_only_that_recording(monkeypatch):
    def allocate(recording, size):
        return len(np.empty(size))

    monkeypatch.setattr("idiovox.runtime.batches._while_quick", lambda *_: [])  # so use workers
    work, errors = [(Recording(Path("short")), 5), (Recording(Path("long")), 10**15)], []
    assert run_batch(allocate, work, "Analysing", 2, errors.append) == [5, None]
    assert str(errors[0]).startswith("long: ran out of memory")
