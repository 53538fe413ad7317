import hashlib
from dataclasses import replace

import pytest

import idiovox
from idiovox.model.core import Model, shipped_model
from idiovox.runtime.jobs import run_all


@pytest.fixture
def mine(model, tmp_path, monkeypatch):
    replace(model, population="my callers").save(path := tmp_path / "mine.safetensors")
    monkeypatch.setenv("IDIOVOX_DEFAULT_MODEL", str(path))
    return path


def test_it_answers_where_no_model_is_named_and_the_report_names_it(mine, examples, tmp_path):
    files, report = (examples / "anna-1.opus", examples / "anna-2.opus"), tmp_path / "r.html"
    assert idiovox.compare(*files, report=report).population == "my callers"
    assert hashlib.sha256(mine.read_bytes()).hexdigest() in report.read_text()


def test_workers_follow_it(mine):
    assert run_all(lambda: Model.load().population, [(), ()], "", jobs=2) == ["my callers"] * 2


def test_it_follows_the_file_and_the_variable(mine, model, monkeypatch):
    assert Model.load() is Model.load() is not shipped_model()
    replace(model, population="other callers").save(mine)
    assert Model.load().population == "other callers"
    monkeypatch.setenv("IDIOVOX_DEFAULT_MODEL", "")
    assert Model.load() is model


def test_a_missing_one_is_an_error_unless_another_is_named(mine, run, examples):
    moved = mine.rename(mine.with_name("moved.safetensors"))
    done = run("compare", examples / "anna-1.opus", examples / "anna-2.opus")
    assert done.code == 2 and f"IDIOVOX_DEFAULT_MODEL: {mine}: no such file" in done.err
    assert Model.load(moved).population == "my callers"
