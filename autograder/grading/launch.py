"""Starts a judge. This imports little, so that a command can call it before its own imports."""

import os

from autograder.sandbox.client import ONE_THREAD
from autograder.sandbox.forkserver import ForkServer


def launch_judge() -> ForkServer:
    """It imports what every job needs, and waits to be sent one."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    return ForkServer("autograder.judge.server", environment | ONE_THREAD | {"PYTHONHASHSEED": "0"})
