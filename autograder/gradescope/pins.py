"""Pins requirements and all that they depend on, so that Gradescope grades as this machine does."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from autograder.environment.interpreter import Interpreter
from autograder.errors import UserError

_GRADESCOPE = {
    "os_name": "posix",
    "platform_machine": "x86_64",
    "platform_system": "Linux",
    "sys_platform": "linux",
}


@dataclass(frozen=True)
class Pins:
    exact: list[str]
    loose: list[str]  # not installed here, so as they were asked for

    @property
    def file(self) -> bytes:
        """The text of requirements.txt."""
        return "".join(f"{line}\n" for line in (*self.exact, *self.loose)).encode()


def pin(python: Interpreter, wanted: Iterable[Requirement]) -> Pins:
    """Pin to the versions that `python` has."""
    exact, loose = set(), set()
    seen: set[tuple[str, str]] = set()  # each package, with each of its extras
    waiting = list(wanted)
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        package = next(iter(metadata.distributions(name=name, path=list(python.path))), None)
        if not package:
            loose.add(str(requirement))
            continue
        exact.add(_exactly(name, package))
        for extra in ("", *requirement.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                waiting += dependencies(python, package, extra)
    return Pins(sorted(exact), sorted(loose))


def dependencies(
    python: Interpreter, package: metadata.Distribution, extra: str = ""
) -> Iterator[Requirement]:
    """What a package needs directly on Gradescope's machines."""
    facts = _GRADESCOPE | python.marker_versions | {"extra": extra}
    for requirement in map(Requirement, package.requires or ()):
        marker, requirement.marker = requirement.marker, None
        if not marker or marker.evaluate(facts):
            yield requirement


def _exactly(name: str, package: metadata.Distribution) -> str:
    """A package that did not come from an index is not asked for by name: that may be another."""
    origin = json.loads(package.read_text("direct_url.json") or "null")
    is_condas = (package.read_text("INSTALLER") or "").strip() == "conda"  # names a build folder
    if not origin or is_condas:
        return f"{name}=={Version(package.version).public}"  # the index has no `+cpu` builds
    url = origin["url"]
    if url.startswith("file:"):
        raise UserError(
            f"{name} was installed from {url}, which Gradescope cannot reach. Install it from an "
            "index or a repository's address, or make its files part of the assignment."
        )
    if source := origin.get("vcs_info"):
        url = f"{source['vcs']}+{url}@{source['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return f"{name} @ {url}"
