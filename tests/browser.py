"""Finds the Chromium that the web app's tests drive. As a script, it installs one if need be."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

NAMES = "chromium", "chromium-browser", "google-chrome"
ADVICE = """\
The web app's tests need Chromium, and it could not be installed or started. Do one of these,
and run `make test` again:

    sudo apt-get install chromium                          # on Debian
    sudo .venv/bin/playwright install-deps chromium        # on Ubuntu, for Playwright's own build

Any `chromium` or `google-chrome` on the PATH will do. To run the other tests without one:

    .venv/bin/pytest -n auto --dist loadgroup -m 'not browser'
"""


def launch(playwright, *arguments):
    """Start the one on the PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, NAMES)), None)
    return playwright.chromium.launch(executable_path=path, args=list(arguments))


def can_launch():
    with sync_playwright() as playwright:
        try:
            launch(playwright).close()
        except Error:
            return False
    return True


def install():
    """Take Debian's package where we may. Ubuntu's is a snap, which no container can run."""
    is_root = os.geteuid() == 0
    if is_root and platform.freedesktop_os_release()["ID"] == "debian":
        command = [Path(__file__).parent.parent / ".ci/apt-install", "chromium"]
    else:
        libraries = ["--with-deps"] if is_root else []
        command = [sys.executable, "-m", "playwright", "install", *libraries, "chromium"]
    subprocess.run(command, check=False)


if __name__ == "__main__" and not can_launch():
    print("Installing Chromium, for the web app's tests.", flush=True)
    install()
    if not can_launch():
        sys.exit(ADVICE)
