import io
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from browsing import chromium, overflows, set_width, wait

import idiovox
from idiovox.errors import SetupError
from idiovox.evidence import spell_ratio
from idiovox.formats.audio.reading import encode_wav, read_audio

pytest.importorskip("flask")
from idiovox.web.app import create_app
from idiovox.web.server import local_server

OWN = {"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000", "Authorization": "Bearer key"}
REPORT_IS_LOADED = """const page = document.getElementById("report").contentDocument;
return page.readyState == "complete" && Boolean(page.querySelector(".result"))"""


@pytest.fixture
def client(tmp_path):
    return create_app(8000, "key", tmp_path).test_client()


def post(client, path, data):
    with client.post(path, data=data, headers=OWN) as response:
        return [json.loads(line) for line in response.text.splitlines()]


def upload(path, name=None):
    return io.BytesIO(path.read_bytes()), name or path.name


@pytest.mark.parametrize(
    "change",
    [
        {"Host": "other.example:8000", "Origin": "http://other.example:8000"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
        {"Authorization": "Bearer kéy"},
        {"Authorization": ""},
    ],
)
def test_strangers_are_refused(client, change):
    assert client.post("/compare", headers=OWN | change).status_code == 403


def test_uploads_are_bounded(client):
    client.application.config["MAX_CONTENT_LENGTH"] = 1000
    response = client.post("/inspect", data={"A": (io.BytesIO(bytes(2000)), "a.wav")}, headers=OWN)
    assert response.status_code == 413
    assert "MB" in response.json["error"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "_a.wav: this is not an audio file, or it is damaged"),
        ({"A-select": "rttm=turns.rttm:x"}, "A: write the times in seconds, such as 12-40,55-80"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(client, tmp_path, fields, message):
    data = {key: (io.BytesIO(b"no sound"), "../a.wav") for key in "AB"} | fields
    assert post(client, "/compare", data)[-1] == {"error": message}
    assert not list(tmp_path.iterdir())


def test_the_waveform_follows_the_sound(client):
    tone = np.sin(np.arange(32000) / 5) * (np.arange(32000) >= 16000) / 2
    found = post(client, "/inspect", {"A": (io.BytesIO(encode_wav(tone)), "tone.wav")})[-1]
    assert found["seconds"] == 2
    assert found["channels"] == [[0] * 300 + [100] * 300]


def test_the_voices_are_offered_by_name(client, examples):
    words = (examples / "anna-1.txt").read_text("utf-8").split()
    turns = [(0, 25, "<b>Ann</b>", words[:75]), (25, 38, "Bea", words[75:])]
    stm = "".join(f"x 1 {who} {start} {end} {' '.join(said)}\n" for start, end, who, said in turns)
    data = {"B": upload(examples / "anna-1.opus")}
    found = post(client, "/inspect", data | {"B-transcript": (io.BytesIO(stm.encode()), "t.stm")})
    first, second = found[-1]["voices"]
    assert (first["name"], second["name"]) == ("<b>Ann</b>", "Bea")
    assert first["spans"][-1][1] < 26 < second["spans"][-1][1]


def test_a_reader_who_leaves_early_leaves_nothing(client, tmp_path, examples):
    data = {key: upload(examples / "anna-1.opus") for key in "AB"}
    response = client.post("/compare", data=data, headers=OWN)
    assert list(tmp_path.rglob("*.opus"))
    response.close()
    assert not list(tmp_path.iterdir())


def test_it_listens_on_loopback_and_names_a_busy_port():
    with local_server() as server:
        host, port = server.http.socket.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(SetupError, match=str(port)), local_server(port):
            pass


@pytest.mark.skipif(os.name == "nt", reason="no process can tidy up after terminate() there")
def test_the_command_prints_its_address_and_tidies_up(tmp_path):
    command = [sys.executable, "-m", "idiovox", "serve", "--no-browser"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment, text=True) as process:
        address, folders = process.stdout.readline(), list(tmp_path.glob("idiovox-*"))
        process.terminate()
    assert address.startswith("http://127.0.0.1:")
    assert [folder.exists() for folder in folders] == [False]


@pytest.fixture
def server():
    with local_server() as server:
        threading.Thread(target=server.http.serve_forever, daemon=True).start()
        yield server
        server.http.shutdown()


def test_in_a_browser(server, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("IDIOVOX_CACHE", str(cache := tmp_path / "cache"))
    anna = examples / "anna-1.opus"
    odd = Path(shutil.copy(examples / "anna-2.opus", tmp_path / "&lt;b&gt; {{1+1}}.opus"))
    with chromium(tmp_path) as browser:
        from selenium.webdriver import ActionChains, Keys

        def find(selector):
            return browser.find_element("css selector", selector)

        browser.get(server.address)
        assert not find("#compare").is_enabled()
        find("#A .file").send_keys(f"{anna}\n{anna.with_suffix('.txt')}")
        find("#B .file").send_keys(str(odd))
        wait(browser, lambda: all(find(f"#{side} .message").text.endswith(" s") for side in "AB"))
        assert find("#B .name").text == odd.name
        drag = ActionChains(browser).move_to_element_with_offset(find("#B canvas"), -150, 0)
        drag.click_and_hold().move_by_offset(300, 0).release().perform()
        span = find("#B .time").get_attribute("value")
        find("#recognise").click()
        find("#compare").click()
        wait(browser, lambda: browser.execute_script(REPORT_IS_LOADED))
        find("#save").send_keys(Keys.ENTER)  # a click could miss, as the page is scrolling
        saved = tmp_path / "comparison.html"
        wait(browser, lambda: saved.exists() and b"</html>" in saved.read_bytes())
        set_width(browser, 340)
        assert not overflows(browser)
        browser.switch_to.frame(find("#report"))
        assert odd.name in find(".exhibits").text
        shown = find(".result").text
        browser.switch_to.default_content()
        find("#B .time").send_keys("1")
        assert not find("#report").is_displayed()
        assert browser.get_log("browser") == []

    assert not list(server.folder.iterdir())
    assert not cache.exists()
    expected = idiovox.compare(anna, odd, transcript_b="none", select_b=f"time={span}")
    assert f"ratio is {spell_ratio(expected.log10_lr['overall'])} " in shown
    assert f"time={span}" in (page := saved.read_text("utf-8"))
    assert str(server.folder) not in page


def test_a_chosen_voice_is_what_plays_and_it_outlasts_a_transcript(server, examples, tmp_path):
    anna, beth = (read_audio(examples / f"{name}-1.opus")[:, 0] for name in ("anna", "beth"))
    (both := tmp_path / "both.wav").write_bytes(encode_wav(np.r_[anna[:320_000], beth[:160_000]]))
    (text := tmp_path / "both.txt").write_text("some words")
    with chromium(tmp_path) as browser:
        from selenium.webdriver.support.select import Select

        def find(selector):
            return browser.find_element("css selector", f"#A {selector}")

        browser.get(server.address)
        find(".file").send_keys(str(both))
        wait(browser, lambda: "choose one" in find(".message").text)
        Select(find(".voice")).select_by_value("2")
        find(".file").send_keys(str(text))
        assert text.name in find(".hint").text
        assert find(".voice").get_attribute("value") == "2"
        find(".time").click()  # a page may play sound only after some gesture
        # Slowed this far, the player can't reach the second voice by itself.
        play = "Object.assign(arguments[0], {muted: true, playbackRate: 0.07}).play()"
        browser.execute_script(play, find("audio"))
        wait(browser, lambda: find("audio").get_property("currentTime") > 0.2)
        assert 19 < find("audio").get_property("currentTime") < 23
