"""The contract holds, and honest work keeps its points, whatever the kernel lacks."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import kit

HERE = Path(__file__).parent
CONFINEMENT = str(HERE / "test_confinement.py")
FILES_AND_PROCESSES = [
    *(CONFINEMENT, HERE / "test_honest_work.py", "-k"),
    "cannot or stays_secret or inherits or outlives or moved_files or late_import or user_name"
    " or stopped_child or process_pool or subprocess or kills_itself or absolute_path",
]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


def run_tests(before, means, *selection):
    """Run these tests again after the command `before`, under which `means` must be chosen."""
    command = [*before, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *selection]
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o777)
        environment = {"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "MEANS": means}
        done = subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_for_an_ordinary_user_without_namespaces():
    before = kit.without("namespaces")
    if os.geteuid() == 0:  # keeping just the right to read, since Python may be in root's home
        keep = "-all,+dac_read_search"
        before += ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        before += [f"--inh-caps={keep}", f"--ambient-caps={keep}"]
    run_tests(before, "Landlock", CONFINEMENT)


def test_for_an_ordinary_user_without_landlock():
    before = kit.without("landlock")
    if os.geteuid() == 0:
        before = kit.without("landlock", "private_python")
        before += ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    run_tests(before, "namespaces", *FILES_AND_PROCESSES)


def test_files_can_be_moved_under_landlocks_first_version():
    selection = (
        CONFINEMENT,
        HERE / "test_honest_work.py",
        "-k",
        "moved_files or outside or read_secrets",
    )
    run_tests(kit.without("moves"), "Landlock", *selection)


@needs_root
def test_for_root_without_landlock_or_namespaces():
    before = kit.without("landlock", "namespaces", "host")
    run_tests(before, "a separate user", *FILES_AND_PROCESSES)
