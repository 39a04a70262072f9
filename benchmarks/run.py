"""Measure the rows named, or all, beside their peers. Check every score, and print Markdown."""

import argparse
import contextlib
import platform
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks import bundled, classes, graders, questions, real, similar, table, web
from benchmarks.commands import CORES, Invalid
from benchmarks.frames import frames

_TARGETS = {
    "small": classes.small,
    "nbgrader": classes.nbgrader,
    "long": classes.long,
    "slow": classes.slow,
    "cold": classes.cold,
    "serve": web.uploads,
    "rush": web.rush,
    "pages": web.pages,
    "rerun": classes.rerun,
    "large": classes.large,
    "similar": similar.similar,
    "frames": frames,
    "questions": questions.many,
    "threads": questions.threads,
}
_ROWS = [*_TARGETS, "bundled"]


def main() -> None:
    rows, notebooks, sizes = _arguments()
    started, failures = time.monotonic(), list[str]()

    @contextlib.contextmanager
    def going_on(row: str) -> Iterator[None]:
        try:
            yield
        except Invalid as error:
            failures.append(f"The row `{row}` has no figure. {error}")

    print(_hardware())
    if notebooks:
        failures += real.print_table(notebooks, sizes)
    if targets := [row for row in rows if row in _TARGETS]:
        table.print_headings(table.HEADINGS)
    for row in targets:
        with going_on(row):
            for figure in _TARGETS[row](sizes):
                table.print_line(figure.cells)
    if "bundled" in rows:
        with going_on("bundled"):
            bundled.print_table(sizes)
    print(f"\nMeasured in {(time.monotonic() - started) / 60:.1f} minutes.")
    sys.exit("\n".join(failures) or None)


def _arguments() -> tuple[list[str], list[Path], table.Sizes]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(_ROWS)}")
    parser.add_argument(
        "--sample",
        type=int,
        default=8,
        metavar="N",
        help="time a peer on N notebooks for each core (default: 8); 200 is the whole class",
    )
    parser.add_argument(
        "--scale", type=float, default=1, help="multiply the sizes, as by 0.02 for a quick trial"
    )
    parser.add_argument(
        "--real",
        type=Path,
        nargs="+",
        default=[],
        metavar="NOTEBOOK",
        help="solved notebooks that hold their otter tests; then only the rows named are added",
    )
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in _ROWS]:
        parser.error(f"`{unknown[0]}` is not a row. Choose from {', '.join(_ROWS)}.")
    if options.sample < 2:
        parser.error("--sample must be at least 2, to tell a peer's start-up from the rest.")
    rows = options.rows or ([] if options.real else _ROWS)
    return (
        rows,
        [path.resolve() for path in options.real],
        table.Sizes(options.scale, options.sample),
    )


def _hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    peers = " and ".join(peer.replace("==", " ") for peer in (graders.NBGRADER, graders.OTTER))
    return (
        f"{CORES} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / (1 << 30):.0f} GiB, Linux {platform.release()}, "
        f"Python {platform.python_version()}. The peers are {peers}."
    )


if __name__ == "__main__":
    main()
