"""Starts a judge. This imports little, so that a command can call it before its own imports."""

import os
import sys
from pathlib import Path

from autograder.sandbox.client import ONE_THREAD
from autograder.sandbox.forkserver import ForkServer


def launch_judge(python: Path | None = None) -> ForkServer:
    """Start it in `python`, or in ours. It imports what every job needs, and waits for one."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    environment |= ONE_THREAD | {"PYTHONHASHSEED": "0"}
    if python:
        from autograder.environment.interpreter import interpreter
        from autograder.environment.support import variables_for

        environment |= variables_for(interpreter(python))
    return ForkServer("autograder.judge.server", environment, python or sys.executable)
