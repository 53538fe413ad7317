"""A real browser, where Chromium and its driver are installed."""

import os
from contextlib import contextmanager
from shutil import which

import pytest

QUIET = "headless disable-gpu disable-quic no-first-run disable-background-networking"
PATIENCE = 600  # seconds; only a fault waits so long


@contextmanager
def chromium(downloads=None):
    program, driver = which("chromium") or which("chromium-browser"), which("chromedriver")
    if not (program and driver):
        pytest.skip("needs Chromium and ChromeDriver")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in (
        *QUIET.split(),
        "disable-component-update",
        "disable-sync",
        "disable-dev-shm-usage",
    ):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    if downloads:
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.set_script_timeout(PATIENCE)
        set_width(browser, 1200)
        yield browser


def wait(browser, condition):
    from selenium.webdriver.support.wait import WebDriverWait

    WebDriverWait(browser, PATIENCE, 0.1).until(lambda _: condition())


def set_width(browser, width, height=900):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    wait(browser, lambda: browser.execute_script("return innerWidth") == width)


def overflows(browser):
    return browser.execute_script(
        "const page = document.documentElement; return page.scrollWidth > page.clientWidth"
    )
