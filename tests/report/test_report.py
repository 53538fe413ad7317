import base64
import hashlib
import io
import os
import re
import shutil
import wave

import numpy as np
import pytest
from browsing import chromium, overflows, set_width

import idiovox
from idiovox.evidence import spell_ratio
from idiovox.formats.audio.reading import read_audio
from idiovox.model.core import SHIPPED_MODEL

NAME = "anna &amp; {{1+1}}" if os.name == "nt" else "<img src=x onerror=alert(1)> &amp; {{1+1}}"


@pytest.fixture(scope="module")
def case(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    for suffix in (".opus", ".txt"):
        shutil.copy(examples / f"anna-2{suffix}", folder / f"{NAME}{suffix}")
    files = examples / "anna-1.opus", folder / f"{NAME}.opus"
    evidence = idiovox.compare(*files, select_b="time=2-", report=folder / "case.html")
    return files, evidence, folder / "case.html"


def without_audio(page):
    """Base 64 may spell any word."""
    return re.sub(r"base64,[\w+/=]+", "", page)


def test_it_holds_the_result_and_what_is_needed_to_repeat_it(case):
    files, evidence, report = case
    page = report.read_text("utf-8")
    assert f"<b>{spell_ratio(evidence.log10_lr['overall'])}</b>" in page
    assert evidence.verdict in page.lower()
    assert evidence.reasons[0].habit in page
    assert "time=2-" in page
    for file in (*files, files[0].with_suffix(".txt"), SHIPPED_MODEL):
        assert hashlib.sha256(file.read_bytes()).hexdigest() in page
    assert not re.search(r"https?:|<script|\bnan\b", without_audio(page))
    assert os.name == "nt" or report.stat().st_mode & 0o777 == 0o600


def test_a_clip_is_the_stretch_that_its_caption_names(case):
    files, _, report = case
    clips = re.findall(r'([\d.]+)–[\d.]+&nbsp;s ·.*\n.*base64,([^"]+)', report.read_text("utf-8"))
    for file, (start, data) in zip(files, clips[:2], strict=True):
        with wave.open(io.BytesIO(base64.b64decode(data))) as clip:
            heard = np.frombuffer(clip.readframes(clip.getnframes()), np.int16)
        original = read_audio(file)[round(float(start) * 16000) :, 0][: len(heard)]
        assert np.corrcoef(heard, original)[0, 1] > 0.95


def test_audio_and_words_can_be_left_out(run, examples, tmp_path):
    def quoted_and_played(*options):
        files = examples / "anna-1.opus", examples / "anna-2.opus"
        assert run("compare", *files, "--report", tmp_path / "r.html", *options).code == 0
        page = (tmp_path / "r.html").read_text("utf-8").replace("“uh” and “um”", "")
        return bool(re.search("“|<h3>/", page)), "<audio" in page

    assert quoted_and_played("--no-audio") == (True, False)
    assert quoted_and_played("--no-quotes") == (False, False)


def test_no_score_transcripts_and_arrays_have_reports_too(model, examples, tmp_path):
    report = tmp_path / "r.html"
    silence = np.zeros(16000), 16000
    idiovox.compare(silence, examples / "anna-1.opus", transcript_a="none", report=report)
    assert "No score" in report.read_text("utf-8")
    idiovox.compare(examples / "anna-1.txt", examples / "anna-2.txt", model=model, report=report)
    assert "a transcript alone" in (page := report.read_text("utf-8"))
    assert 'aria-label="Tippett plot"' not in page


def test_where_style_abstains_the_habits_of_voice_add_up(english_model, examples, tmp_path):
    model = english_model
    backwards = read_audio(examples / "anna-2.opus")[::-1, 0].copy(), 16000
    report = tmp_path / "r.html"
    evidence = idiovox.compare(
        examples / "anna-1.opus", backwards, transcript_b="none", report=report, model=model
    )
    systems = {reason.system for reason in evidence.reasons} - {None}
    assert {model.recipe.systems[name].answer for name in systems} == {"voice"}
    total = sum(reason.log10_lr for reason in evidence.reasons)
    assert total == pytest.approx(evidence.log10_lr["overall"], abs=0.01)
    assert "sound like English" in (page := without_audio(report.read_text("utf-8")))
    assert not re.search(r"\bnan\b", page)


def test_in_a_browser(case):
    with chromium() as browser:
        browser.get(case[2].as_uri())
        assert NAME in browser.find_element("css selector", ".exhibits").text
        assert not browser.find_elements("tag name", "img")
        lengths = browser.execute_async_script(
            """const clips = [...document.querySelectorAll("audio")];
            const check = () => clips.every((clip) => clip.readyState || clip.error)
              ? arguments[0](clips.map((clip) => clip.duration)) : setTimeout(check, 20);
            check()"""
        )
        assert min(lengths) > 0.2
        for width in (1200, 340):
            set_width(browser, width)
            assert not overflows(browser)
        assert base64.b64decode(browser.print_page()).startswith(b"%PDF")
        assert browser.get_log("browser") == []
