"""Find a Chromium for the browser tests, or install one. `SENTEMB_CHROMIUM` names a particular one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


def find() -> str | None:
    if named := os.environ.get("SENTEMB_CHROMIUM"):
        return shutil.which(named)
    if found := next(filter(None, map(shutil.which, (*_NAMES, _MAC_CHROME))), None):
        return found
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).exists() else None


def install() -> None:
    """From the system's packages where we may, and otherwise Playwright's own build."""
    if shutil.which("apt-get") and hasattr(os, "geteuid") and os.geteuid() == 0:
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"], env=environment, check=False)
        subprocess.run(["apt-get", "install", "-y", "-qq", "chromium", "fonts-noto-cjk"], env=environment, check=False)
    if not find():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)


if __name__ == "__main__":
    if not find():
        install()
    if not (path := find()):
        sys.exit("Chromium could not be installed. Install it or Chrome, or set SENTEMB_CHROMIUM to its path.")
    print(f"Chromium: {path}")
