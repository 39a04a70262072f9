"""Runs notebooks in a real ipykernel and in the sandbox, and lists each cell that ends differently.

    python -m benchmarks.parity FOLDER_OR_NOTEBOOK... [--seconds 30] [--cache FOLDER]

A cell's outcome is the kind of error that ended it, or else what it printed. Both sides get a copy
of the notebook's folder and the same seeds, and neither draws figures or runs otter's checks.
A notebook is compared up to the first cell that passes the time limit in the kernel.
"""

import argparse
import contextlib
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from autograder.files import files_under, write_whole
from autograder.judge.execution.connection import Connection
from autograder.notebook import Cell, NotANotebook, parse
from autograder.sandbox.client import Sandbox
from autograder.sandbox.limits import MEGABYTE, Limits
from autograder.sandbox.preload import slow_imports
from autograder.sandbox.process import Died, Process
from benchmarks import kernel
from benchmarks.kernel import Outcome

_MAX_FILE_BYTES = 20 * MEGABYTE
_MEMORY_MB = 4096
_OTTER_CALL = re.compile(r"(?m)^grader\.(check|check_all|export|to_pdf)\(.*\)\s*$")
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--seconds", type=float, default=30, help="the limit for each cell")
    parser.add_argument("--cache", type=Path, help="keep the kernel's outcomes here")
    options = parser.parse_args()
    notebooks = [f for path in options.paths for f in files_under(path) if f.suffix == ".ipynb"]
    compared = differing = 0
    with contextlib.closing(Sandbox()) as sandbox:
        sandbox.prepare(["pandas", "scipy.stats"], options.paths, confined=True)
        for path in notebooks:
            try:
                cells = _cells(path)
            except NotANotebook as error:
                print(f"{path} {error}.")
                continue
            files = _files_beside(path)
            theirs = _in_kernel(cells, files, options.seconds, options.cache)
            ours = list(_in_sandbox(sandbox, cells[: len(theirs)], files, options.seconds))
            rows = list(zip(cells, theirs, ours, strict=False))
            print(f"{path}: compared {len(rows)} of {len(cells)} cells", flush=True)
            compared += len(rows)
            for cell, in_kernel, in_sandbox in rows:
                if _comparable(in_kernel) != _comparable(in_sandbox):
                    differing += 1
                    print(f"  cell {cell.number}: {cell.source[:100]!r}")
                    print(f"    ipykernel: {in_kernel}\n    sandbox:   {in_sandbox}")
    print(f"{differing} of {compared} cells differ, in {len(notebooks)} notebooks.")
    sys.exit(bool(differing))


def _cells(path: Path) -> list[Cell]:
    code = parse(path.name, path.read_bytes()).code
    cells = [Cell(cell.number, "code", _OTTER_CALL.sub("", cell.source)) for cell in code]
    return [cell for cell in cells if cell.source.strip()]


def _files_beside(notebook: Path) -> dict[str, bytes]:
    data = [path for path in files_under(notebook.parent) if path.suffix != ".ipynb"]
    return {
        str(path.relative_to(notebook.parent)): path.read_bytes()
        for path in (notebook, *data)
        if path.stat().st_size <= _MAX_FILE_BYTES
    }


def _in_kernel(
    cells: list[Cell], files: dict[str, bytes], seconds: float, cache: Path | None
) -> list[Outcome]:
    sources = [cell.source for cell in cells]
    key = hashlib.sha256(json.dumps([sources, sorted(files), seconds]).encode()).hexdigest()
    if cache and (cache / key).exists():
        return [Outcome(*fields) for fields in json.loads((cache / key).read_bytes())]
    outcomes = list(kernel.run(sources, files, seconds))
    if cache:
        write_whole(cache / key, json.dumps(outcomes).encode())
    return outcomes


def _in_sandbox(
    sandbox: Sandbox, cells: list[Cell], files: dict[str, bytes], seconds: float
) -> Iterator[Outcome]:
    """Stop each cell at its first error, as Jupyter does and grading need not."""
    limits = Limits(seconds, _MEMORY_MB)
    with contextlib.closing(Process(sandbox, files, limits, copies=0)) as process:
        connection = Connection(process, process.channel)
        steps = connection.ask("load", cells, [], slow_imports(cell.source for cell in cells)).value
        for cell in cells:
            process.allow(seconds)
            own = [n for n, step in enumerate(steps) if step[0] == cell.number and step[2]]
            try:
                yield _run_steps(connection, own)
            except Died as death:
                yield Outcome("Killed", str(death))
                return


def _run_steps(connection: Connection, steps: list[int]) -> Outcome:
    printed = ""
    for index in steps:
        reply = connection.ask("step", index, False)
        if reply.outcome == "raised":
            return Outcome(reply.value.name, reply.value.message)
        printed += reply.printed
    return Outcome("", printed)


def _comparable(outcome: Outcome) -> tuple[str, list[str]]:
    return outcome.error, [] if outcome.error else _ADDRESS.sub("", outcome.text).split()


if __name__ == "__main__":
    main()
