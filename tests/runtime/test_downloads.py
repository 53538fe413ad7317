"""Downloads, from a stand-in for the model hub, and their checksums."""

import hashlib
import os
import re
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import idiovox
from idiovox.errors import SetupError
from idiovox.frontend import pipeline
from idiovox.frontend.acoustic.speech import NETWORK
from idiovox.frontend.text import recognisers
from idiovox.frontend.text.recognise import recognise
from idiovox.recording import Passage, Recording
from idiovox.runtime.checksums import checksum
from idiovox.runtime.downloads import fetch, revision_of
from idiovox.runtime.sessions import session

PINNED = [NETWORK, *recognisers.moonshine_files(recognisers.DEFAULT_RECOGNISER)]


@pytest.fixture
def hub():
    """Lists the requests. It answers with the address itself, unless `files` has that address."""
    requests, files = [], {}

    class Handler(BaseHTTPRequestHandler):
        def content(self):
            return files[self.path].read_bytes() if self.path in files else self.path.encode()

        def do_HEAD(self):
            requests.append((self.command, self.path))
            commit = re.search("[0-9a-f]{40}", self.path)
            self.send_response(200)
            self.send_header("X-Repo-Commit", commit[0] if commit else "0" * 40)
            self.send_header("ETag", self.path.encode().hex()[-40:])
            self.send_header("Content-Length", str(len(self.content())))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.content())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server.server_port, requests, files
        server.shutdown()


def on_new_machine(folder, port, *arguments):
    own = {"HF_HOME": folder, "IDIOVOX_CACHE": folder, "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "IDIOVOX_"))}
    environment = kept | {name: str(value) for name, value in own.items()} | {"no_proxy": "*"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def test_fetch_fills_a_folder_and_then_leaves_the_network_alone(hub, tmp_path, monkeypatch):
    port, requests, files = hub
    for file in PINNED:  # only the pinned revision has the right content
        files[f"/{file.repository}/resolve/{file.revision}/{file.name}"] = fetch(file)
    command = ("-m", "idiovox", "fetch", "-o", tmp_path / "models")
    first = on_new_machine(tmp_path, port, *command)
    assert (first.returncode, first.stderr.count("Downloading onnx-community")) == (0, 4)
    requests.clear()
    second = on_new_machine(tmp_path, port, *command)
    assert (second.stdout, second.stderr, requests) == (first.stdout, "", [])
    monkeypatch.setenv("IDIOVOX_MODELS", str(tmp_path / "models"))
    assert fetch.__wrapped__(NETWORK) == tmp_path / "models" / NETWORK.repository / NETWORK.name


def test_a_wrong_download_is_refused_and_so_is_its_copy_in_the_hubs_cache(hub, tmp_path):
    for downloads in (1, 0):
        result = on_new_machine(tmp_path, hub[0], "-m", "idiovox", "fetch")
        assert (result.returncode, result.stderr.count("Downloading")) == (2, downloads)
        assert "onnx/model.onnx is damaged or another version" in result.stderr


def test_a_file_in_the_folder_of_models_is_checked_again_when_it_changes(tmp_path, monkeypatch):
    content = fetch(NETWORK).read_bytes()
    monkeypatch.setenv("IDIOVOX_MODELS", str(tmp_path))
    (path := tmp_path / NETWORK.repository / NETWORK.name).parent.mkdir(parents=True)
    path.write_bytes(content)
    status = fetch.__wrapped__(NETWORK).stat()
    path.write_bytes(content[::-1])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(SetupError, match="damaged or another version"):
        fetch.__wrapped__(NETWORK)


def test_an_untouched_file_is_hashed_once(tmp_path, monkeypatch):
    (path := tmp_path / "network").write_bytes(b"abc")
    expected = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # FIPS 180-2
    assert checksum(path) == expected
    monkeypatch.delattr(hashlib, "file_digest")
    assert checksum(path) == expected


def test_a_download_knows_its_commit():
    assert revision_of(fetch(NETWORK)) == NETWORK.revision


def test_the_checksums_are_in_the_cache_key_and_the_report(model, examples, tmp_path, monkeypatch):
    heard = []

    def listen(*_):
        heard.append(True)
        return [Passage((examples / "anna-1.txt").read_text(encoding="utf-8"), (0, 60))]

    monkeypatch.setattr(pipeline, "recognise", listen)
    monkeypatch.setitem(recognisers.DEFAULT_SHA256, "tokenizer.json", "1" * 64)
    anna, beth, report = examples / "anna-1.opus", examples / "beth-1.opus", tmp_path / "r.html"
    for _ in range(2):
        model.front_end.analyse(Recording(anna, transcript="recognise"))
    assert len(heard) == 1
    monkeypatch.setitem(recognisers.DEFAULT_SHA256, "tokenizer.json", "2" * 64)
    idiovox.compare(anna, beth, transcript_a="recognise", report=report, report_audio=False)
    assert len(heard) == 2
    page = report.read_text(encoding="utf-8")
    assert all(each in page for each in (NETWORK.sha256, *recognisers.DEFAULT_SHA256.values()))


def test_importing_the_package_turns_telemetry_off():
    names = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
    environment = {name: value for name, value in os.environ.items() if name not in names}
    program = f"import idiovox, os; print(*map(os.getenv, {names}))"
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).split() == [
        b"1",
        b"1",
    ]


def test_workers_announce_and_download_once(hub, tmp_path):
    port, requests, _ = hub
    program = (
        "from idiovox.runtime.downloads import *; from idiovox.runtime.jobs import run_all;"
        "run_all(download, [[HubFile('a/b', 'c')]] * 4, 'Fetching', 2)"
    )
    result = on_new_machine(tmp_path, port, "-c", program)
    assert (result.returncode, result.stderr.count("Downloading a/b/c")) == (0, 1)
    assert requests.count(("GET", "/a/b/resolve/main/c")) == 1


def test_a_damaged_network_is_named(tmp_path):
    (path := tmp_path / "model.onnx").write_bytes(b"half a download")
    with pytest.raises(SetupError, match=r"model\.onnx: this network is damaged"):
        session(path)


def test_another_recogniser_comes_from_the_folder(tmp_path, monkeypatch):
    onnx = pytest.importorskip("onnx")
    monkeypatch.setenv("IDIOVOX_MODELS", str(tmp_path))
    second = np.sin(np.arange(16000, dtype=np.float32)), np.ones(100, bool), np.zeros(100)
    with pytest.raises(SetupError, match="it is missing; fill the folder"):
        recognise(*second, "lab/ctc")
    (folder := tmp_path / "lab/ctc").mkdir(parents=True)
    with pytest.raises(SetupError, match=r"can't load the recogniser lab/ctc: .*config\.json"):
        recognise(*second, "lab/ctc")
    (folder / "config.json").write_text('{"model_type": "nemo-conformer-ctc"}')
    (folder / "vocab.txt").write_bytes(b"hello 0\n<blk> 1\n")
    always_hello = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        ctc (float[1, 80, n] audio_signal, int64[1] length) => (float[1, 20, 2] logprobs) {
            shape = Constant<value = int64[3] {1, 20, 2}>()
            logprobs = ConstantOfShape(shape)
        }""")
    onnx.save(always_hello, folder / "model.onnx")
    assert [passage.text for passage in recognise(*second, "lab/ctc")] == ["hello"]
    vocabulary = hashlib.sha256(b"hello 0\n<blk> 1\n").hexdigest()
    checksums = recognisers.recogniser_checksums("lab/ctc")
    assert list(checksums) == ["config.json", "model.onnx", "vocab.txt"]
    assert checksums["vocab.txt"] == vocabulary


def test_no_network_is_one_plain_message(tmp_path, examples):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        command = ("-m", "idiovox", "analyze", examples / "anna-1.opus", "-o", tmp_path)
        result = on_new_machine(tmp_path, unheard.getsockname()[1], *command)
    assert result.returncode == 2
    assert result.stderr.startswith("idiovox: can't download")
    assert result.stderr.count("\n") == 1


def test_fetch_asks_for_another_recogniser_too(hub, model, tmp_path):
    port, requests, _ = hub
    replace(model, front_end=replace(model.front_end, recogniser="lab/ctc")).save(tmp_path / "m")
    command = ("-m", "idiovox", "fetch", "--model", tmp_path / "m", "-o", tmp_path / "models")
    result = on_new_machine(tmp_path, port, *command)
    assert (tmp_path / "models/lab/ctc/config.json").is_file()
    assert ("GET", "/lab/ctc/resolve/main/config.json") in requests
    assert result.returncode == 2  # as the stand-in's answer is no configuration
    assert "idiovox: can't load the recogniser lab/ctc" in result.stderr
