"""The judge: `python -m autograder.judge.server`. It prepares once, then forks one worker a core.

It is sent a `Job` and answers with a `PointScheme`, or with the error that prevents grading.
A worker is sent one `GradingRequest` at a time and answers each with a `Result`.
"""

import contextlib
import gc
import os
import socket
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from autograder.errors import GraderError, UserError
from autograder.judge.file_access import FileAccessLog
from autograder.sandbox import forkserver
from autograder.sandbox.client import Sandbox
from autograder.startup import skip_unused_imports

if TYPE_CHECKING:
    from autograder.judge.grader import Grader
    from autograder.judge.job import Job

T = TypeVar("T")


def main() -> None:
    skip_unused_imports()
    gc.disable()  # while importing
    control = forkserver.take_control()
    with contextlib.closing(Sandbox()) as sandbox, contextlib.ExitStack() as preparing:
        job: Job = forkserver.receive_trusted(control)
        assignment = job.assignment
        secrets = [*assignment.secrets, *job.private]
        sandbox.prepare(assignment.master.libraries, secrets, job.confined, job.fallback)
        preparing.enter_context(forkserver.exit_if_abandoned(control))
        os.chdir(assignment.root)
        warnings.simplefilter("ignore")
        # Only now, so that these imports go on beside the warm parent's.
        from autograder.judge.calibration import Calibration, calibrate
        from autograder.judge.formats.pytest_session import Session
        from autograder.judge.grader import Grader, TestSuite
        from autograder.judge.objects import old_sklearn

        old_sklearn.install()
        access_log = FileAccessLog()

        def serve(session: Session) -> None:
            gc.freeze()
            gc.enable()
            suite = TestSuite(assignment, sandbox, session)
            if job.fallback == "refuse" and sandbox.confinement:
                for promise in sandbox.confinement.missing:
                    print(f"{promise} See `autograder doctor`.", file=sys.stderr)

            def prove() -> tuple[Calibration, tuple[str, ...]]:
                calibration = calibrate(sandbox, suite.files, suite.questions)
                return calibration, access_log.stop(assignment.root, sandbox.root)

            # Once polars has worked in a process, it waits for ever in that process's forks.
            libraries = {name.partition(".")[0] for name in assignment.master.libraries}
            uses_polars = "polars" in libraries or "polars" in sys.modules
            calibration, files_read = _in_fork(prove, control) if uses_polars else prove()
            sandbox.warm(calibration.imported)
            grader = Grader(suite, sandbox, calibration)
            preparing.close()
            gc.freeze()
            forkserver.send(control, replace(grader.scheme, files_read=files_read))
            forkserver.serve(control, partial(_work, grader))

        try:
            Session(serve).start(assignment.tests)
        except (UserError, GraderError) as error:
            forkserver.send(control, error)


def _in_fork(work: Callable[[], T], control: socket.socket) -> T:
    """Return or raise what `work` does, and leave no other trace of it in this process."""
    ours, theirs = socket.socketpair()
    if not (pid := os.fork()):
        try:
            with forkserver.exit_if_abandoned(control):
                forkserver.send(theirs, work())
        except Exception as error:
            forkserver.send(theirs, error)
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        outcome: T | Exception = forkserver.receive_trusted(ours)
    os.waitpid(pid, 0)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _work(grader: "Grader", channel: socket.socket) -> None:
    while True:
        forkserver.send(channel, grader.grade(forkserver.receive_trusted(channel)))


if __name__ == "__main__":
    with contextlib.suppress(*forkserver.GONE):
        main()
    os._exit(0)
