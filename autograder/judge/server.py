"""The judge: `python -m autograder.judge.server`. It prepares once, then forks one worker a core.

It is sent an assignment and answers with a `Rubric`, or with the error that prevents grading.
A worker is sent one `Submission` at a time and answers each with a `Result`.
"""

import contextlib
import gc
import os
import socket
import warnings
from functools import partial
from typing import TYPE_CHECKING

from autograder.errors import GraderError, UserError
from autograder.sandbox import forkserver
from autograder.sandbox.client import Sandbox

if TYPE_CHECKING:
    from autograder.judge.grading import Grader


def main() -> None:
    control = forkserver.take_control()
    with contextlib.closing(Sandbox()) as sandbox, contextlib.ExitStack() as preparing:
        assignment, secrets, confined = forkserver.receive_trusted(control)
        sandbox.prepare(assignment.master.libraries, secrets, confined=confined)
        preparing.enter_context(forkserver.exit_if_abandoned(control))
        os.chdir(assignment.root)
        warnings.simplefilter("ignore")
        from autograder.judge.grading import Grader  # only now, beside the warm parent's imports

        def serve(grader: Grader) -> None:
            preparing.close()
            gc.freeze()
            forkserver.send(control, grader.rubric)
            forkserver.serve(control, partial(_work, grader))

        try:
            Grader(assignment, sandbox, serve).start()
        except (UserError, GraderError) as error:
            forkserver.send(control, error)


def _work(grader: "Grader", channel: socket.socket) -> None:
    while True:
        forkserver.send(channel, grader.grade(forkserver.receive_trusted(channel)))


if __name__ == "__main__":
    with contextlib.suppress(*forkserver.GONE):
        main()
    os._exit(0)
