"""Every call to uv, and folders that appear only once it has filled them."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from packaging.requirements import Requirement
from uv import find_uv_bin

from autograder.errors import UserError
from autograder.results import abridged


class Unsatisfiable(UserError):
    """The package index answered, and has nothing that fits."""


def uv(*arguments: str | Path, lines: Iterable[object] = ()) -> str:
    """Run uv with `lines` as its input, and return its output."""
    done = subprocess.run(
        [find_uv_bin(), "--quiet", "--color=never", *arguments],
        input="\n".join(map(str, lines)),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        failure = Unsatisfiable if done.returncode == 1 else UserError
        raise failure(f"uv could not install packages:\n{abridged(done.stderr.strip())}")
    return done.stdout


def make_venv(folder: Path, python: str) -> None:
    """Make an empty environment that can be moved. `python` is a path, or a version to find."""
    uv("venv", "--clear", "--relocatable", "--no-project", f"--python={python}", folder)


def resolve(
    python: Path,
    requirements: Iterable[object],
    *options: str,
    constraints: Iterable[object] = (),
    excludes: Iterable[str] = (),
    preferences: Iterable[object] = (),
) -> list[Requirement]:
    """Pin the requirements and all that they need, but for `excludes` and what only those need.

    `preferences` are pins that are kept where they fit.
    """
    files = {"constraints": constraints, "excludes": excludes, "output-file": preferences}
    with tempfile.TemporaryDirectory() as folder:
        for option, lines in files.items():
            Path(folder, f"{option}.txt").write_text("\n".join(map(str, lines)), encoding="utf-8")
        uv(
            *(
                "pip",
                "compile",
                "-",
                f"--python={python}",
                "--no-header",
                "--no-annotate",
                *options,
            ),
            *(f"--{option}={folder}/{option}.txt" for option in files),
            lines=requirements,
        )
        pins = Path(folder, "output-file.txt").read_text(encoding="utf-8")
    return [Requirement(line) for line in pins.splitlines() if line[:1].isalnum()]


def install(python: Path, pins: Iterable[Requirement], *options: str) -> None:
    uv("pip", "install", "--python", python, "--no-deps", "-r", "-", *options, lines=pins)


@contextlib.contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yield a new folder, which becomes `folder` if all goes well and nobody else made it first."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as temporary:
        (draft := Path(temporary, folder.name)).mkdir()
        yield draft
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
