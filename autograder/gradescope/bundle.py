"""The autograder zip: this engine, one assignment, and the two scripts that Gradescope runs."""

import io
import json
import math
import os
import platform
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from autograder.course import requirements
from autograder.course.assignment import Assignment
from autograder.course.assignment_files import assignment_files
from autograder.files import files_under
from autograder.gradescope import pins
from autograder.gradescope.results import without_score
from autograder.installation import DISTRIBUTION
from autograder.judge.budget import MIN_MEMORY_MB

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
    minutes, pinned = minutes or _DEFAULT_MINUTES, pins.pin(_requirements(assignment))
    engine = _HERE.parent
    files = {name: (_HERE / name).read_bytes() for name in _SCRIPTS}
    for path in files_under(engine, skip={"bundled"}):
        files[f"engine/{path.relative_to(engine.parent)}"] = path.read_bytes()
    files |= {f"course/{name}": content for name, content in _course(assignment).items()}
    files["requirements.txt"] = pinned.file
    # No older than this one, even in the last number, which a pinned package may depend on.
    files["python-version"] = f"~={platform.python_version()}".encode()
    files["seconds"] = str(60 * minutes - _MARGIN_SECONDS).encode()
    files["failed.json"] = json.dumps(without_score(_FAILED, is_ours=True)).encode()

    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return Bundle(content.getvalue(), tuple(_advice(assignment, minutes, pinned.loose)))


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


def _requirements(assignment: Assignment) -> list[Requirement]:
    """What the engine, the assignment's requirements and the solution's imports ask for."""
    wanted = list(pins.dependencies(metadata.distribution(DISTRIBUTION)))
    wanted += requirements.requirements(assignment.master)
    providers = metadata.packages_distributions()
    for library in assignment.master.libraries:
        wanted += map(Requirement, providers.get(library.partition(".")[0], ()))
    return [each for each in wanted if each.name != DISTRIBUTION]


def _advice(assignment: Assignment, minutes: int, loose: list[str]) -> Iterator[str]:
    gigabytes = math.ceil((assignment.limits.memory_mb or MIN_MEMORY_MB) / 1024) + _OWN_GIGABYTES
    yield (
        f"In Gradescope's Autograder Settings, choose at least {gigabytes} GB of memory and a "
        f"timeout of at least {minutes} minutes."
    )
    if loose:
        yield f"Not installed here, so Gradescope will pick their versions: {', '.join(loose)}"
    if assignment.settings.slip_days:
        yield (
            "Slip days cannot be counted on Gradescope, so its scores will have no late penalty. "
            "To apply one, export the submissions and grade them here."
        )
