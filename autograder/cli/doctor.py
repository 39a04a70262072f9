"""`doctor`: what this machine can confine and run, and what to do about the rest."""

import contextlib
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.course.assignment import BUNDLED, Assignment, Course, course_root
from autograder.course.environment import executable
from autograder.errors import GraderError, UserError
from autograder.grading.capacity import GRADER_MB, capacity
from autograder.grading.launch import launch
from autograder.sandbox import forkserver
from autograder.sandbox.isolation.report import Report, reasons
from autograder.sandbox.limits import DISK_MB, MEGABYTE, MIN_MEMORY_MB

_COPIES_TO_MOVE = (
    "Python copies a file to move it between folders, as this Landlock needs. A library that "
    "renames from C may fail. Linux 5.19, or user namespaces, would put that right."
)


def print_checkup(python: Path | None) -> bool:
    """Return whether it can grade. In a course, try its folders and each of its environments."""
    print(f"{platform.system()} {platform.release()} on {platform.machine()}")
    assignments = _assignments_here()
    secrets = [BUNDLED, *(secret for each in assignments for secret in each.secrets)]
    pythons = [executable(python)] if python else [each.python for each in assignments] or [None]
    can_grade = True
    for each in dict.fromkeys(pythons):
        print(f"\nIn {each or sys.executable}:", flush=True)
        try:
            print(*_confinement(_check(each, secrets)), sep="\n")
        except (UserError, GraderError) as error:
            print(error)
            can_grade = False
    print("", *_room(), sep="\n")
    return can_grade


def _assignments_here() -> list[Assignment]:
    root = course_root(Path.cwd())
    return Course.find(root).assignments(None) if root else []


def _check(python: Path | None, secrets: list[Path]) -> Report:
    with contextlib.closing(launch("autograder.judge.checkup", python)) as server:
        try:
            forkserver.send(server.control, secrets)
            answer: Report | Exception = forkserver.receive_trusted(server.control)
        except forkserver.GONE:
            raise GraderError("The grader did not start. Its error is above.") from None
    if isinstance(answer, Exception):
        raise answer
    return answer


def _confinement(report: Report) -> Iterator[str]:
    yield f"A notebook ran, confined by {report.means}."
    yield from reasons(report.passed_over)
    if report.copies_to_move:
        yield _COPIES_TO_MOVE
    yield from (f"Not kept: {promise}" for promise in report.missing)
    yield f"Every {'other ' if report.missing else ''}promise of docs/sandbox.md is kept."


def _room() -> Iterator[str]:
    found = capacity()
    bounds = [f"cores: {found.cores}"]
    if found.cpu_quota:
        bounds.append(f"quota of CPU: {found.cpu_quota:.3g}")
    if found.memory_mb:
        bounds.append(f"quota of memory: {found.memory_mb} MB")
    yield f"The default for --jobs is {found.jobs()} ({', '.join(bounds)})."
    if found.memory_mb and found.memory_mb < (needed := GRADER_MB + MIN_MEMORY_MB):
        yield f"A notebook within its limit of memory could be killed. Allow {needed} MB or more."
    folder = tempfile.gettempdir()
    if (free := shutil.disk_usage(folder).free // MEGABYTE) < found.jobs() * DISK_MB:
        yield f"Each notebook may write {DISK_MB} MB, and {folder} has {free} MB. Set TMPDIR."
