"""The means of confinement, and the choice of the first that works on this machine.

    part              keeps files closed by    keeps other processes out of reach by
    Landlock          its rules                the judge's approval of each signal and fork
    namespaces        not mounting them        a PID namespace
    a separate user   modes, in a `container`  their belonging to other users

A means is one of these, or either of the first two with a separate user. Only Landlock by itself
needs a seccomp listener: under the rest the monitor counts processes as it does memory.
Each ends with the same seccomp filter, which closes the network and keeps the group together.
"""

import contextlib
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.errors import CannotConfine
from autograder.sandbox.isolation import container, libc, renames, trial
from autograder.sandbox.isolation.layout import Layout, Unavailable
from autograder.sandbox.isolation.namespaces import Namespaces
from autograder.sandbox.isolation.other_user import OtherUser
from autograder.sandbox.isolation.report import Gap, Means, Report, refusal
from autograder.sandbox.isolation.trial import Confine, Confined

if TYPE_CHECKING:
    from autograder.sandbox.isolation.file_rules import FileRules
    from autograder.sandbox.isolation.syscalls import Filter

_BEST_FIRST = (
    Means.LANDLOCK,
    Means.NAMESPACES,
    Means.LANDLOCK | Means.USER,
    Means.NAMESPACES | Means.USER,
    Means.USER,
)
_OPEN_PROCESSES = (
    "Notebooks could read the grader's environment variables and open files, as under an old "
    "gVisor. Use a newer one, or another runtime."
)


@dataclass(frozen=True)
class Confinement:
    confine: Confine
    report: Report


def choose(layout: Layout) -> Confinement:
    """In the warm parent: prepare the best means that works, or raise `CannotConfine`."""
    if sys.platform != "linux":
        raise CannotConfine(refusal({}))
    passed_over: dict[Means, str] = {}
    for means in _BEST_FIRST:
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
    confine = _prepare(means, layout)
    closed = container.close(layout.secrets) if means is Means.USER else []
    findings = trial.run(confine, layout, closed)
    if findings.can_read_other_processes and not container.is_gradescope():
        raise Unavailable(_OPEN_PROCESSES)
    gaps = {
        Gap.PUBLIC_FILES: means is Means.USER,
        Gap.OTHER_PROCESSES: findings.can_read_other_processes,
        Gap.TOTAL_MEMORY: not findings.can_add_up_memory,
    }
    missing = tuple(gap for gap, is_there in gaps.items() if is_there)
    return Confinement(confine, Report(means, missing, not findings.can_move_files))


def _prepare(means: Means, layout: Layout) -> Confine:
    user = OtherUser(layout) if Means.USER in means else None
    rules = _file_rules(layout) if Means.LANDLOCK in means else None
    namespaces = Namespaces(layout) if Means.NAMESPACES in means else None
    syscalls = _filter(supervised=means is Means.LANDLOCK)

    def confine(scratch: Path) -> Confined:
        _be_killed_first()
        if rules:
            rules.apply(scratch)
        if user:
            user.become(scratch)
        pid = namespaces.enter(scratch) if namespaces else os.getpid()
        # Root may still read a library that another user installed, if Landlock agrees.
        libc.drop_capabilities(keep_reading=bool(rules))
        return Confined(pid, syscalls.load())

    return confine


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
