"""The packages that an otter assignment says it needs."""

import contextlib
import re
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement

from autograder.course.master import Master


def requirements(master: Master) -> list[Requirement]:
    lines = master.config.get("requirements") or []
    if isinstance(lines, str):
        lines = (master.path.parent / lines).read_text(encoding="utf-8-sig").splitlines()
    found = []
    for line in lines:
        with contextlib.suppress(InvalidRequirement):  # a comment, or an option for pip
            found.append(
                Requirement(re.sub(r" #.*", "", re.sub(r"^sklearn\b", "scikit-learn", line)))
            )
    return [each for each in found if not each.marker or each.marker.evaluate()]


def version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def not_installed(master: Master) -> list[str]:
    return sorted({each.name for each in requirements(master) if not version(each.name)})
