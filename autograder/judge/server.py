"""The judge: `python -m autograder.judge.server`. It prepares once, then forks one worker a core.

It is sent a `Job` and answers with a `PointScheme`, or with the error that prevents grading.
A worker is sent one `GradingRequest` at a time and answers each with a `Result`.
"""

import contextlib
import gc
import os
import socket
import warnings
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from autograder.errors import GraderError, UserError
from autograder.judge.file_access import FileAccessLog
from autograder.sandbox import forkserver
from autograder.sandbox.client import Sandbox

if TYPE_CHECKING:
    from autograder.judge.grader import Grader
    from autograder.judge.job import Job


def main() -> None:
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
        from autograder.judge.formats.pytest_session import Session
        from autograder.judge.grader import Grader

        access_log = FileAccessLog()

        def serve(session: Session) -> None:
            gc.freeze()
            gc.enable()
            grader = Grader(assignment, sandbox, session)
            preparing.close()
            gc.freeze()
            files_read = access_log.stop(assignment.root, sandbox.root)
            forkserver.send(control, replace(grader.rubric, files_read=files_read))
            forkserver.serve(control, partial(_work, grader))

        try:
            Session(serve).start(assignment.tests)
        except (UserError, GraderError) as error:
            forkserver.send(control, error)


def _work(grader: "Grader", channel: socket.socket) -> None:
    while True:
        forkserver.send(channel, grader.grade(forkserver.receive_trusted(channel)))


if __name__ == "__main__":
    with contextlib.suppress(*forkserver.GONE):
        main()
    os._exit(0)
