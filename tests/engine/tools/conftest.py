import os
import shutil

import pytest

BROWSER, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
OFFLINE = "--disable-quic --disable-background-networking --disable-component-update --disable-sync --no-first-run"


@pytest.fixture(scope="module")
def browser():
    if not ((BROWSER and DRIVER) or os.environ.get("CI")):
        pytest.skip("chromium and chromedriver are not on PATH")
    from selenium import webdriver

    assert BROWSER and DRIVER, "CI needs chromium and chromedriver on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    # Chromium's sandbox refuses to run as root.
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in ["--headless", "--disable-gpu", "--window-size=1400,1000", *OFFLINE.split(), *as_root]:
        options.add_argument(flag)
    # Chromium does not start under a sanitizer's preloaded runtime.
    service = webdriver.ChromeService(DRIVER, env={**os.environ, "LD_PRELOAD": ""})
    with webdriver.Chrome(options, service) as browser:
        yield browser
