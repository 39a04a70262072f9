"""The packages that an assignment needs."""

import contextlib
import re
import sys
from importlib import metadata
from itertools import groupby

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.course.master import Master, imports_in

# otter requires these for its own use. Importing them ahead of time would only waste memory.
_TOOLING = re.compile(r"dill|gspread|ipy|jinja2|jupyter|nb(convert|format)|otter|pypdf|tqdm")
# What pandas imports only once it is used, by a sign of that use.
_OPTIONAL = {
    "matplotlib": re.compile(r"\.(plot|hist|boxplot)\b|%matplotlib"),
    "openpyxl": re.compile(r"(read|to)_excel"),
    "pyarrow": re.compile(r"(read|to)_(parquet|feather)"),
}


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


def other_versions(master: Master) -> list[str]:
    """Describe each requirement that is installed in a version that it does not allow."""
    wanted = [each for each in requirements(master) if not _TOOLING.match(each.name.lower())]
    return [
        f"{each.name}{each.specifier} (here {ours})"
        for each in wanted
        if (ours := version(each.name)) and not each.specifier.contains(ours, prereleases=True)
    ]


def to_install(master: Master, data: dict[str, bytes], tests: list[bytes]) -> list[str]:
    """List what a student must install to run the handout, its checks and the solution."""
    assert master.solution
    modules = [*tests, *(content for name, content in data.items() if name.endswith(".py"))]
    sources = [*master.solution.sources, *(code.decode(errors="replace") for code in modules)]
    imported = {path.partition(".")[0] for path in imports_in(sources).values()}
    distributions = metadata.packages_distributions()
    names = {distributions[name][0] for name in imported if name in distributions}
    names |= {name for name, sign in _OPTIONAL.items() if any(map(sign.search, sources))}
    found = {
        canonicalize_name(name): name.lower() for name in ("ipykernel", "otter-grader", *names)
    }
    found |= {canonicalize_name(each.name): str(each) for each in requirements(master)}
    return [found[name] for name in sorted(found)]
