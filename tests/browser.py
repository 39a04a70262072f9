"""Finds the Chromium that the web app's tests drive. As a script, it installs one if need be."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

NAMES = "chromium", "chromium-browser", "google-chrome"
ADVICE = """\
The web app's tests need Chromium, and it could not be installed or started. Do one of these,
and run `make test` again:

    sudo apt-get install libatomic1 chromium  # on Debian
    sudo apt-get install libatomic1 && sudo .venv/bin/playwright install-deps chromium  # on Ubuntu

Any `chromium` or `google-chrome` on the PATH will do. `.venv/bin/python tests/browser.py --launch`
shows why one does not start. To run the other tests without one:

    .venv/bin/pytest -n auto --dist loadgroup -m 'not browser'
"""


def launch(playwright, *arguments):
    """Start the one on the PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, NAMES)), None)
    return playwright.chromium.launch(executable_path=path, args=list(arguments))


def can_launch():
    """Try in a new process: on a bare system, even Playwright's own driver does not start."""
    trial = [sys.executable, __file__, "--launch"]
    return not subprocess.run(trial, capture_output=True, check=False).returncode


def install():
    """Take Debian's package where we may. Ubuntu's is a snap, which no container can run."""
    download = [sys.executable, "-m", "playwright", "install", "chromium"]
    apt = [Path(__file__).parent.parent / ".ci/apt-install", "libatomic1"]  # for Playwright itself
    if os.geteuid() or not shutil.which("apt-get"):
        commands = [download]
    elif platform.freedesktop_os_release()["ID"] == "debian":
        commands = [[*apt, "chromium"]]
    else:
        commands = [apt, [*download, "--with-deps"]]
    for command in commands:
        subprocess.run(command, check=False)


def main():
    if "--launch" in sys.argv:
        with sync_playwright() as playwright:
            launch(playwright).close()
    elif not can_launch():
        print("Installing Chromium, for the web app's tests.", flush=True)
        install()
        if not can_launch():
            sys.exit(ADVICE)


if __name__ == "__main__":
    main()
