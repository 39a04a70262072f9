"""The means of confinement, and the choice of the first that works on this machine.

                                    files                    signals and forks
    Landlock                        its rules                wait for the judge's approval
    namespaces                      only these are mounted   a PID namespace; the monitor counts
    Landlock and a separate user    its rules                the user's own; the monitor counts
    a separate user                 their modes              the user's own; the monitor counts

Each ends with the same seccomp filter, which closes the network and keeps the group together.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import CannotConfine
from autograder.sandbox.isolation import libc, renames, trial
from autograder.sandbox.isolation.layout import Layout, Unavailable
from autograder.sandbox.isolation.namespaces import Namespaces
from autograder.sandbox.isolation.other_user import OtherUser, require_closed
from autograder.sandbox.isolation.report import Means, Report, refusal
from autograder.sandbox.isolation.trial import Confine, Confined

if TYPE_CHECKING:
    from autograder.sandbox.isolation.file_rules import FileRules
    from autograder.sandbox.isolation.syscalls import Filter

_OPEN_FILES = (
    "Students' code can read what every user of this machine can read, and write where every user "
    "can write, such as /tmp. The course and the submissions are closed to it."
)
_MEMORY_APART = "The memory limit is for each of a notebook's processes, not for their sum."


@dataclass(frozen=True)
class Confinement:
    confine: Confine
    report: Report


def choose(layout: Layout) -> Confinement:
    """In the warm parent: prepare the best means that works, or raise `CannotConfine`."""
    if sys.platform != "linux":
        raise CannotConfine(refusal({}))
    passed_over: dict[Means, str] = {}
    for means in _MEANS:
        try:
            chosen = _tried(means, layout)
        except Exception as error:
            passed_over[means] = getattr(error, "strerror", None) or str(error)
            continue
        if chosen.report.copies_to_move:
            with contextlib.suppress(Exception):
                chosen = _tried(Means.NAMESPACES, layout)
                passed_over[means] = "This version cannot move a file between folders."
        if chosen.report.copies_to_move:
            renames.install()
        return replace(chosen, report=replace(chosen.report, passed_over=passed_over))
    raise CannotConfine(refusal(passed_over))


def _tried(means: Means, layout: Layout) -> Confinement:
    """Prepare one means and put it on trial. Any exception says that it will not do."""
    confine = _MEANS[means](layout)
    findings = trial.run(confine, layout)
    promises = {_OPEN_FILES: means is not Means.USER, _MEMORY_APART: findings.can_add_up_memory}
    missing = tuple(lack for lack, is_kept in promises.items() if not is_kept)
    return Confinement(confine, Report(means, missing, not findings.can_move_files))


def _landlock(layout: Layout) -> Confine:
    rules, syscalls = _file_rules(layout), _filter(supervised=True)

    def confine(scratch: Path) -> Confined:
        _be_killed_first()
        rules.apply(scratch)
        libc.drop_capabilities(keep_reading=True)  # for a library that another user installed
        return Confined(os.getpid(), syscalls.load())

    return confine


def _namespaces(layout: Layout) -> Confine:
    namespaces, syscalls = Namespaces(layout), _filter(supervised=False)

    def confine(scratch: Path) -> Confined:
        _be_killed_first()
        pid = namespaces.enter(scratch)
        return Confined(pid, syscalls.load())

    return confine


def _landlock_and_user(layout: Layout) -> Confine:
    return _as_other_user(OtherUser(layout), _file_rules(layout))


def _user(layout: Layout) -> Confine:
    user = OtherUser(layout)
    require_closed(layout.secrets)
    return _as_other_user(user, None)


def _as_other_user(user: OtherUser, rules: "FileRules | None") -> Confine:
    syscalls = _filter(supervised=False)

    def confine(scratch: Path) -> Confined:
        _be_killed_first()
        if rules:
            rules.apply(scratch)
        user.become(scratch)
        return Confined(os.getpid(), syscalls.load())

    return confine


_MEANS: dict[Means, Callable[[Layout], Confine]] = {
    Means.LANDLOCK: _landlock,
    Means.NAMESPACES: _namespaces,
    Means.LANDLOCK_AND_USER: _landlock_and_user,
    Means.USER: _user,
}


def _be_killed_first() -> None:
    """If the machine runs out of memory, the kernel should spare the grader."""
    with contextlib.suppress(FileNotFoundError):
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")


def _file_rules(layout: Layout) -> "FileRules":
    from autograder.sandbox.isolation.file_rules import FileRules  # its package is Linux's alone

    return FileRules(layout)


def _filter(*, supervised: bool) -> "Filter":
    try:
        from autograder.sandbox.isolation.syscalls import Filter
    except RuntimeError:
        raise Unavailable("libseccomp is missing. Install libseccomp2, or libseccomp.") from None
    return Filter(supervised=supervised)
