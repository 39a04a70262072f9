"""The autograder zip: this engine, one assignment, and the two scripts that Gradescope runs."""

import io
import json
import os
import sys
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from autograder.course import requirements
from autograder.course.assignment import Assignment
from autograder.course.assignment_files import assignment_files
from autograder.files import files_under
from autograder.gradescope.results import without_score
from autograder.installation import DISTRIBUTION

_HERE = Path(__file__).parent
_SCRIPTS = "setup.sh", "run_autograder"
_THERE = {"extra": "", "sys_platform": "linux"}


def bundle(assignment: Assignment) -> bytes:
    engine = _HERE.parent
    files = {name: (_HERE / name).read_bytes() for name in _SCRIPTS}
    for path in files_under(engine, skip={"bundled"}):
        files[f"engine/{path.relative_to(engine.parent)}"] = path.read_bytes()
    files |= {f"course/{name}": content for name, content in _course(assignment).items()}
    files["requirements.txt"] = "\n".join(_requirements(assignment)).encode()
    files["python-version"] = "{}.{}".format(*sys.version_info).encode()
    files["failed.json"] = json.dumps(without_score("The grader failed.", is_ours=True)).encode()

    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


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


def _requirements(assignment: Assignment) -> list[str]:
    """At the versions installed here, so that Gradescope grades as this machine does."""
    ours = map(Requirement, metadata.requires(DISTRIBUTION) or ())
    wanted = [each for each in ours if not each.marker or each.marker.evaluate(_THERE)]
    wanted += requirements.requirements(assignment.master)
    providers = metadata.packages_distributions()
    for library in assignment.master.libraries:
        wanted += map(Requirement, providers.get(library.partition(".")[0], ()))
    pinned = {
        f"{each.name}=={version}" if (version := requirements.version(each.name)) else str(each)
        for each in wanted
        if each.name != DISTRIBUTION
    }
    return sorted(pinned)
