"""Runs one small notebook as the judge would: `python -m autograder.judge.checkup`, for `doctor`.

It is sent the secrets, and answers with the sandbox's `Report` or with what went wrong.
"""

import contextlib
from pathlib import Path

from autograder.errors import GraderError, UserError
from autograder.judge.execution.connection import Connection
from autograder.sandbox import forkserver
from autograder.sandbox.client import Sandbox
from autograder.sandbox.isolation.report import Report
from autograder.sandbox.limits import MIN_MEMORY_MB, Limits
from autograder.sandbox.process import Died, Process

_LIMITS = Limits(60, MIN_MEMORY_MB)
# What a kernel could break for honest work. It lasts long enough for the monitor to measure it.
_NOTEBOOK = """
import multiprocessing, os, subprocess, sys, time, wave
import pandas.io.stata
os.mkdir("folder"), open("file", "w").close(), os.rename("file", "folder/file")
subprocess.run([sys.executable, "-c", "import json"], check=True)
with multiprocessing.Pool(1) as pool:
    pool.apply(time.sleep, [0.3])
"""


def check(secrets: list[Path]) -> Report | None:
    with contextlib.closing(Sandbox()) as sandbox:
        sandbox.prepare([], secrets, confined=True)
        with contextlib.closing(Process(sandbox, {}, _LIMITS, copies=0)) as process:
            process.allow(_LIMITS.seconds)
            try:
                reply = Connection(process, process.channel).ask("define", _NOTEBOOK)
            except Died as death:
                raise GraderError(f"A right notebook {death}.") from None
        if reply.outcome != "value":
            raise GraderError(f"A right notebook failed: {reply.value}")
        return sandbox.confinement


if __name__ == "__main__":
    control = forkserver.take_control()
    try:
        forkserver.send(control, check(forkserver.receive_trusted(control)))
    except (UserError, GraderError) as error:
        forkserver.send(control, error)
