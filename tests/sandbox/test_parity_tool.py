"""The tool that compares the sandbox with ipykernel finds a difference, and only where there is one."""

import subprocess
import sys
from pathlib import Path

import pytest

import kit


def test_it_lists_the_cell_that_differs(tmp_path):
    trial = "unshare --map-root-user --net --pid --fork --mount-proc true"
    if subprocess.run(trial, shell=True, capture_output=True).returncode:
        pytest.skip("the kernel that it compares with needs user namespaces")
    cells = [
        "print(open('data.txt').read(), __import__('random').random())",
        "1 / 0\nprint('not reached')",
        f"open('{tmp_path}/escaped', 'w')",
        "get_ipython().kernel",
    ]
    kit.write(tmp_path / "a.ipynb", kit.ipynb(*cells))
    kit.write(tmp_path / "data.txt", "42")
    command = [sys.executable, "-m", "benchmarks.parity", tmp_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert "cell 4: 'get_ipython().kernel'" in done.stdout, done.stderr
    assert done.stdout.endswith("1 of 4 cells differ, in 1 notebooks.\n")
    assert not (tmp_path / "escaped").exists()
