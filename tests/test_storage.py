"""The cache of analyses, and downloads from a stand-in for the model hub."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from idiovox.errors import InputError, SetupError
from idiovox.frontend.acoustic.speech import NETWORK
from idiovox.frontend.text.recognise import recognise
from idiovox.runtime import cache
from idiovox.runtime.networks import fetch, session


@pytest.fixture
def store(tmp_path, monkeypatch):
    """Uses recording `number`'s entry of 1 MB in an empty cache, and gives its folder."""
    monkeypatch.setenv("IDIOVOX_CACHE", str(tmp_path))

    def use(number, age=None):
        folder = cache.cache_folder() / f"{number:064x}"
        cache.RecordingCache(folder).get("tracks", 0, lambda: {"x": np.zeros(10**6, np.uint8)})
        if age:
            os.utime(folder, (time.time() - age,) * 2)
        return folder

    return use


def test_the_least_recently_used_go_first(store, run):
    folders = [store(number, age=100 - number) for number in range(4)]
    store(0)
    assert "4 recordings, 4.0 MB" in run("cache").out
    report = json.loads(run("cache", "--limit", "2.5MB", "--json").out)
    assert [folder.exists() for folder in folders] == [True, False, False, True]
    assert (report["recordings"], report["removed"]) == (2, 2)


def test_a_standing_limit_is_kept_while_writing(store, monkeypatch):
    monkeypatch.setenv("IDIOVOX_CACHE_LIMIT", "2.5MB")
    folders = [store(number, age=100 - number) for number in range(4)]
    assert [folder.exists() for folder in folders] == [False, False, True, True]


def test_clearing_removes_only_our_own(store, run, tmp_path):
    ours, shared = store(1), store(2)
    (ours / f".{'0' * 16}.part").touch()
    lookalike = f"tracks-{'0' * 20}.safetensors"
    foreign = [shared / "notes.txt", ours.parent / "mine" / lookalike, tmp_path / "far" / lookalike]
    for path in foreign:
        path.parent.mkdir(exist_ok=True)
        path.write_text("keep")
    (ours.parent / ("f" * 64)).symlink_to(tmp_path / "far")
    assert run("cache", "--clear").out.startswith("Removed 2 recordings")
    assert not ours.exists()
    assert list(shared.iterdir()) == [shared / "notes.txt"]
    assert all(path.exists() for path in foreign)


def test_files_that_another_worker_has_open_stop_nothing(store, monkeypatch):
    """Windows can neither replace nor remove such a file."""

    def refuse(*_, **__):
        raise PermissionError(13, "Access is denied")

    (entry,) = store(1, age=100).iterdir()
    monkeypatch.setenv("IDIOVOX_CACHE_LIMIT", "1MB")
    with monkeypatch.context() as patch:
        patch.setattr(type(entry), "unlink", refuse)
        patch.setattr(cache, "atomic_write", lambda path, private: path.open("wb"))
        assert store(2).exists()
    entry.write_bytes(b"damaged")
    monkeypatch.setattr(type(entry), "replace", refuse)
    store(1)
    with pytest.raises(SetupError, match="can't write the cache"):
        store(3)


def test_sizes():
    sizes = {"0": 0, "12": 12, "500MB": 5e8, "2 g": 2e9, "1.5KiB": 1536}
    assert {text: cache.parse_size(text) for text in sizes} == sizes
    for text in ("", "-1GB", "lots", "1e9", "5 PB"):
        with pytest.raises(InputError, match="not a size"):
            cache.parse_size(text)


@pytest.fixture
def hub():
    """Answers any file with its own address, and lists the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.command, self.path))
            self.send_response(200)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", self.path.encode().hex()[-40:])
            self.send_header("Content-Length", str(len(self.path)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.path.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server.server_port, requests
        server.shutdown()


def on_new_machine(folder, port, *arguments):
    own = {"HF_HOME": folder, "IDIOVOX_CACHE": folder, "HF_ENDPOINT": f"http://127.0.0.1:{port}"}
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "IDIOVOX_"))}
    environment = kept | {name: str(value) for name, value in own.items()} | {"no_proxy": "*"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)


def test_fetch_fills_a_folder_and_then_leaves_the_network_alone(hub, tmp_path, monkeypatch):
    port, requests = hub
    command = ("-m", "idiovox", "fetch", "-o", tmp_path / "models")
    first = on_new_machine(tmp_path, port, *command)
    assert (first.returncode, first.stderr.count("Downloading onnx-community")) == (0, 4)
    requests.clear()
    second = on_new_machine(tmp_path, port, *command)
    assert (second.stdout, second.stderr, requests) == (first.stdout, "", [])
    monkeypatch.setenv("IDIOVOX_MODELS", str(tmp_path / "models"))
    assert fetch.__wrapped__(*NETWORK).read_text() == "/{}/resolve/main/{}".format(*NETWORK)


def test_workers_announce_and_download_once(hub, tmp_path):
    port, requests = hub
    program = (
        "from idiovox.runtime.networks import download; from idiovox.runtime.jobs import run_all;"
        "run_all(download, [('a/b', 'c')] * 4, 'Fetching', 2)"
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
    (folder / "vocab.txt").write_text("hello 0\n<blk> 1\n")
    always_hello = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        ctc (float[1, 80, n] audio_signal, int64[1] length) => (float[1, 20, 2] logprobs) {
            shape = Constant<value = int64[3] {1, 20, 2}>()
            logprobs = ConstantOfShape(shape)
        }""")
    onnx.save(always_hello, folder / "model.onnx")
    assert [passage.text for passage in recognise(*second, "lab/ctc")] == ["hello"]


def test_no_network_is_one_plain_message(tmp_path, examples):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        command = ("-m", "idiovox", "analyze", examples / "anna-1.opus", "-o", tmp_path)
        result = on_new_machine(tmp_path, unheard.getsockname()[1], *command)
    assert result.returncode == 2
    assert result.stderr.startswith("idiovox: can't download")
    assert result.stderr.count("\n") == 1


def test_fetch_asks_for_another_recogniser_too(hub, model, tmp_path):
    port, requests = hub
    replace(model, front_end=replace(model.front_end, recogniser="lab/ctc")).save(tmp_path / "m")
    command = ("-m", "idiovox", "fetch", "--model", tmp_path / "m", "-o", tmp_path / "models")
    result = on_new_machine(tmp_path, port, *command)
    assert (tmp_path / "models/lab/ctc/config.json").is_file()
    assert ("GET", "/lab/ctc/resolve/main/config.json") in requests
    assert result.returncode == 2  # as the stand-in's answer is no configuration
    assert "idiovox: can't load the recogniser lab/ctc" in result.stderr
