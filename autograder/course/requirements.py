"""The packages that an otter assignment says it needs."""

import contextlib
import re
import sys
from importlib import metadata
from itertools import groupby

from packaging.requirements import InvalidRequirement, Requirement

from autograder.course.master import Master, imports_in

# otter requires these for its own use. Importing them ahead of time would only waste memory.
_TOOLING = re.compile(r"dill|gspread|ipy|jinja2|jupyter|nb(convert|format)|otter|pypdf|tqdm")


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


def required_packages(master: Master) -> list[str]:
    """The import names of the required packages that are installed."""
    names = [each.name for each in requirements(master) if not _TOOLING.match(each.name.lower())]
    files = [file for name in names if version(name) for file in metadata.files(name) or ()]
    return [file.parts[0] for file in files if file.parts[1:] == ("__init__.py",)]


def likely_imports(master: Master, data: dict[str, bytes]) -> list[list[str]]:
    """Guess what students import from the requirements and support files, grouped by package."""
    support = [code.decode(errors="replace") for name, code in data.items() if name.endswith(".py")]
    imported = [name.removesuffix(".*") for name in imports_in(support).values()]
    names = sorted({*required_packages(master), *imported})
    packages = groupby(names, lambda name: name.partition(".")[0])
    return [list(own) for package, own in packages if package not in sys.stdlib_module_names]


def not_installed(master: Master) -> list[str]:
    return sorted({each.name for each in requirements(master) if not version(each.name)})
