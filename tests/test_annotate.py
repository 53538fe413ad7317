import os

import pytest
from praatio import textgrid

from idiovox.annotate import annotate
from idiovox.formats.audio.reading import read_audio
from idiovox.frontend import pipeline


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_owner_can_read_what_was_said(examples, tmp_path):
    (tmp_path / "anna-1.csv").write_text("earlier")
    annotate([examples / "anna-1.opus"], tmp_path)
    modes = {path.suffix: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes == dict.fromkeys((".TextGrid", ".csv", ".rttm", ".bak"), 0o600)


@pytest.mark.parametrize("part", ["selected", "all music"])
def test_a_textgrid_lasts_as_long_as_its_recording(examples, tmp_path, monkeypatch, part):
    path, select = examples / "anna-1.opus", "time=3-9" if part == "selected" else None
    monkeypatch.setattr(pipeline, "may_hold_music", lambda *_: part == "all music")
    monkeypatch.setattr(pipeline, "music_spans", lambda *_: ((0.0, 60.0),))
    (line,) = annotate([path], tmp_path, transcript="none", select=select)
    grid = textgrid.openTextgrid(str(tmp_path / "anna-1.TextGrid"), False)
    assert grid.maxTimestamp == pytest.approx(len(read_audio(path)) / 16000, abs=0.03)
    assert ("music was left out" in line) == (not grid.getTier("phones").entries) == (not select)
