"""The autograder zip: this engine, one assignment, and the two scripts that Gradescope runs."""

import io
import json
import math
import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from autograder.course import requirements
from autograder.course.assignment import Assignment
from autograder.course.assignment_files import assignment_files
from autograder.course.environment import environment_spec
from autograder.course.master import Master
from autograder.environment.interpreter import OLDEST_LIBRARIES, Interpreter, interpreter
from autograder.environment.pins import broken_pins
from autograder.files import files_under
from autograder.gradescope import pins
from autograder.gradescope.results import without_score
from autograder.installation import DISTRIBUTION
from autograder.sandbox.limits import MIN_MEMORY_MB

_HERE = Path(__file__).parent
_SCRIPTS = "setup.sh", "run_autograder"
_DEFAULT_MINUTES = 10  # Gradescope's own timeout
_MARGIN_SECONDS = 30  # for it to start the container and collect the results
_OWN_GIGABYTES = 1  # for the judge and the libraries, beside a notebook's limit
_FAILED = "The grader failed, or ran out of time."


@dataclass(frozen=True)
class Bundle:
    content: bytes
    advice: tuple[str, ...]  # for whoever uploads it


def bundle(assignment: Assignment, minutes: int | None = None) -> Bundle:
    """`minutes` is the timeout that is set on Gradescope."""
    minutes, engine = minutes or _DEFAULT_MINUTES, _HERE.parent
    files = {name: (_HERE / name).read_bytes() for name in _SCRIPTS}
    for path in files_under(engine, skip={"bundled"}):
        files[f"engine/{path.relative_to(engine.parent)}"] = path.read_bytes()
    files[f"engine/{DISTRIBUTION.replace('-', '_')}.dist-info/METADATA"] = _metadata()
    files |= {f"course/{name}": content for name, content in _course(assignment).items()}
    loose = []
    for prefix, python, wanted in _environments(assignment):
        pinned = pins.pin(python, wanted)
        loose += pinned.loose
        files[f"{prefix}requirements.txt"] = pinned.file
        # No older than this one, even in the last number, which a pinned package may depend on.
        files[f"{prefix}python-version"] = f"~={python.release}".encode()
    files["seconds"] = str(60 * minutes - _MARGIN_SECONDS).encode()
    files["failed.json"] = json.dumps(without_score(_FAILED, is_ours=True)).encode()

    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return Bundle(content.getvalue(), tuple(_advice(assignment, minutes, loose)))


def _course(assignment: Assignment) -> dict[str, bytes]:
    """The file `argument` says what to `locate`."""
    source = assignment.master.path
    if assignment.is_in_course:
        root, argument = assignment.root, assignment.name
    elif home := assignment.master.home:
        root, argument = home, f"./{source.parent.relative_to(home)}"
    else:
        root, argument = source.parent.parent, str(source.relative_to(source.parent.parent))
    return {
        str(path.relative_to(root)): content
        for path, content in assignment_files(assignment).items()
        if path.is_relative_to(root)
    } | {"argument": os.fsencode(argument)}


def _metadata() -> bytes:
    """What the engine needs, from which it finds what a course's own environment lacks."""
    return (metadata.distribution(DISTRIBUTION).read_text("METADATA") or "").encode()


def _environments(assignment: Assignment) -> Iterator[tuple[str, Interpreter, list[Requirement]]]:
    """Yield each that setup.sh builds: the prefix of its files, its model here, and its needs."""
    master, own = assignment.master, interpreter(None)
    engine = list(pins.dependencies(own, metadata.distribution(DISTRIBUTION)))
    python = interpreter(assignment.python)
    listed = *environment_spec(assignment.root, master).packages, *OLDEST_LIBRARIES
    installed = [each for each in listed if python.version_of(each.name)]
    used = [each for each in (*installed, *_imported(python, master)) if each.name != DISTRIBUTION]
    if assignment.python:
        yield "", own, engine
        yield "course-", python, used
    else:
        yield "", own, [*engine, *requirements.requirements(master), *used]


def _imported(python: Interpreter, master: Master) -> Iterator[Requirement]:
    """The installed packages that the solution imports."""
    libraries = {name.partition(".")[0] for name in master.libraries}
    for package in metadata.distributions(path=list(python.path)):
        modules = {file.parts[0].partition(".")[0] for file in package.files or ()}
        modules.update((package.read_text("top_level.txt") or "").split())
        if modules & libraries:
            yield Requirement(package.name)


def _advice(assignment: Assignment, minutes: int, loose: list[str]) -> Iterator[str]:
    gigabytes = math.ceil((assignment.limits.memory_mb or MIN_MEMORY_MB) / 1024) + _OWN_GIGABYTES
    yield (
        f"In Gradescope's Autograder Settings, choose at least {gigabytes} GB of memory and a "
        f"timeout of at least {minutes} minutes."
    )
    if loose:
        yield f"Not installed here, so Gradescope will pick their versions: {', '.join(loose)}"
    if broken := broken_pins(assignment):
        yield (
            f"Gradescope will have the versions installed here, not {', '.join(broken)}. To "
            "change that, run `autograder env` on the assignment, and export again."
        )
    if assignment.settings.slip_days:
        yield (
            "Slip days cannot be counted on Gradescope, so its scores will have no late penalty. "
            "To apply one, export the submissions and grade them here."
        )
