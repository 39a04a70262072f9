"""Starts a judge. This imports little, so that a command can call it before its own imports."""

import os
import sys
from pathlib import Path

from autograder.errors import CannotConfine
from autograder.sandbox.client import ONE_THREAD
from autograder.sandbox.forkserver import ForkServer

_NO_FORK = (
    "The grader runs notebooks in forks, and Windows cannot fork. Run this command in WSL2, or in "
    "the grader's container: docs/platforms.md shows how."
)


def launch_judge(python: Path | None = None) -> ForkServer:
    """Start it in `python`, or in ours. It imports what every job needs, and waits for one."""
    return launch("autograder.judge.server", python)


def launch(module: str, python: Path | None) -> ForkServer:
    """Start one of our modules with a judge's environment."""
    if not hasattr(os, "fork"):
        raise CannotConfine(_NO_FORK)
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    environment |= ONE_THREAD | {"PYTHONHASHSEED": "0"}
    if python:
        from autograder.environment.interpreter import interpreter
        from autograder.environment.support import variables_for

        environment |= variables_for(interpreter(python))
    return ForkServer(module, environment, python or sys.executable)
