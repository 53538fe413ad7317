"""The cache of analyses."""

import json
import os
import time

import numpy as np
import pytest

from idiovox.errors import InputError, SetupError
from idiovox.runtime import cache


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
        patch.setattr(cache, "atomic_write", lambda path, **_: path.open("wb"))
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
