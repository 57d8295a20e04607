import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser):
    """It fails the test on any script error, dialog or request that leaves the machine."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on(
        "request",
        lambda r: (
            r.url.startswith(("file:", "blob:", "data:", "http://127.0.0.1"))
            or faults.append(r.url)
        ),
    )
    yield page
    page.close()
    assert not faults


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """The address of `iobie serve`, and the ontology file that it edits."""
    file = tmp_path_factory.mktemp("serve") / "rules.ttl"
    command = [Path(sys.executable).with_name("iobie"), "serve", "--port", "0", "--ontology", file]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        yield re.search(r"http://\S+/", process.stderr.readline())[0], file
        process.terminate()
