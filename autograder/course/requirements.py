"""The packages that an assignment needs."""

import re
import sys
from collections.abc import Iterable, Sequence
from importlib import metadata
from itertools import groupby

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.course.master import Master, imports_in
from autograder.files import decoded

# Comments, hashes, and the line by which otter's environment.yml points to the file beside it.
_NO_REQUIREMENT = re.compile(r"(^|\s)(#|--hash).*|\\$|^-r (file:)?requirements\.txt$")
_TOOLING = re.compile(r"dill|gspread|ipy|jinja2|jupyter|nb(convert|format)|otter|pypdf|tqdm")
# What pandas imports only once it is used, by a sign of that use.
_OPTIONAL = {
    "matplotlib": re.compile(r"\.(plot|hist|boxplot)\b|%matplotlib"),
    "openpyxl": re.compile(r"(read|to)_excel"),
    "pyarrow": re.compile(r"(read|to)_(parquet|feather)"),
}


def lines_of(content: bytes) -> list[str]:
    return (decoded(content) or "").splitlines()


def listed_lines(master: Master) -> list[str]:
    """The lines that the master's `requirements` holds, or those of the file that it names."""
    listed = master.config.get("requirements") or []
    if isinstance(listed, str):
        return lines_of((master.path.parent / listed).read_bytes())
    return list(map(str, listed))


def parse(lines: Iterable[str]) -> tuple[list[Requirement], list[str]]:
    """Return the requirements, and the other lines that say something, such as pip's options."""
    found, unread = [], []
    for line in filter(None, (_NO_REQUIREMENT.sub("", line).strip() for line in lines)):
        try:
            found.append(Requirement(re.sub(r"^sklearn(?![\w.-])", "scikit-learn", line)))
        except InvalidRequirement:
            unread.append(line)
    return found, unread


def requirements(master: Master) -> list[Requirement]:
    found, _ = parse(listed_lines(master))
    return [each for each in found if not each.marker or each.marker.evaluate()]


def is_library(requirement: Requirement) -> bool:
    """Whether it is more than something that otter requires for its own use."""
    return not _TOOLING.match(requirement.name.lower())


def import_names(packages: Iterable[str], path: Sequence[str]) -> list[str]:
    """The names by which those of the packages that are installed on `path` are imported."""
    found = (each for n in packages for each in metadata.distributions(name=n, path=list(path)))
    files = [file for each in found for file in each.files or ()]
    return [file.parts[0] for file in files if file.parts[1:] == ("__init__.py",)]


def required_packages(master: Master) -> list[str]:
    """The import names of the required libraries that are installed."""
    return import_names([each.name for each in requirements(master) if is_library(each)], sys.path)


def likely_imports(master: Master, data: dict[str, bytes]) -> list[list[str]]:
    """Guess what students import from the requirements and support files, grouped by package."""
    support = [code.decode(errors="replace") for name, code in data.items() if name.endswith(".py")]
    imported = [name.removesuffix(".*") for name in imports_in(support).values()]
    names = sorted({*required_packages(master), *imported})
    packages = groupby(names, lambda name: name.partition(".")[0])
    return [list(own) for package, own in packages if package not in sys.stdlib_module_names]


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
