"""Running and timing commands, each in the environment of the grader that it belongs to."""

import contextlib
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
OURS = Path(sys.executable).parent
_HERE = Path(__file__).parent
_LIBRARIES = "ipykernel", "matplotlib", "numpy", "pandas", "scikit-learn", "statsmodels"


class Invalid(Exception):
    """A command failed or a score was wrong, so the time means nothing."""


def install(requirement: str) -> Path:
    """A peer's own environment, with our versions of the libraries. Returns its bin folder."""
    home = _HERE / ".peers" / requirement.replace("==", "-")
    if not (home / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        pins = "--constraint", str(_HERE.parent / "constraints.txt")
        run(home / "bin", _HERE, ["pip", "install", "--compile", *pins, requirement, *_LIBRARIES])
        run(home / "bin", _HERE, ["python", "-c", "import matplotlib.pyplot"])  # its font cache
        (home / "installed").touch()
    return home / "bin"


def run(tools: Path, folder: Path, *commands: list[str], check: bool = True) -> float:
    """Run the commands side by side, and return the seconds until the last has finished."""
    environment = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        processes = [
            subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
            for command in commands
        ]
        codes = [process.wait() for process in processes]
        seconds = time.perf_counter() - started
        if check and any(codes):
            log.seek(0)
            raise Invalid(f"`{' '.join(commands[0][:2])}` failed:\n{log.read()[-3000:]}")
    return seconds


def autograder(folder: Path, *arguments: str) -> float:
    return run(OURS, folder, ["python", "-m", "autograder", *arguments])


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        yield Path(folder)


def column(path: Path, key: str, value: str) -> dict[str, float]:
    """Less the rows in which it is empty."""
    with path.open() as file:
        return {row[key]: float(row[value]) for row in csv.DictReader(file) if row[value]}
