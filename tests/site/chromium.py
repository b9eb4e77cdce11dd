"""Find Chromium for the browser tests. Run as a script, fetch it or say how to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

INSTALL_LINE = """The browser tests need Chromium. Install it with one of
    sudo apt-get install chromium
    .venv/bin/playwright install --with-deps chromium
or name its program in the variable CHROMIUM."""


def find(playwright: Playwright) -> str | None:
    if named := os.environ.get("CHROMIUM"):
        return shutil.which(named)
    own = playwright.chromium.executable_path
    return shutil.which("chromium") or (own if Path(own).exists() else None)


def launch(playwright: Playwright) -> Browser:
    path = find(playwright)
    if path is None:
        raise RuntimeError(INSTALL_LINE)
    return playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


if __name__ == "__main__":
    with sync_playwright() as playwright:
        if find(playwright) is None and "CHROMIUM" not in os.environ:
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])
        if find(playwright) is None:
            sys.exit(INSTALL_LINE)
