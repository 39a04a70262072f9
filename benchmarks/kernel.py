"""Runs cells in a real ipykernel that has no network and can write only to a temporary folder.

It can read whatever its user can. This needs `unshare`, user namespaces and Landlock.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import matplotlib
from jupyter_client import BlockingKernelClient, KernelManager

from autograder.files import write_whole
from autograder.sandbox.client import ONE_THREAD

_UNSHARE = "unshare --map-root-user --net --pid --fork --kill-child --mount-proc"
_LAUNCH = """
import os, runpy, subprocess, landlock
subprocess.run("mount -n -t tmpfs own /dev/shm".split(), check=True)
access = landlock.FSAccess
rules = landlock.Ruleset(access.all())
rules.allow("/", rules=access.READ_FILE | access.READ_DIR | access.EXECUTE)
rules.allow(os.environ["HOME"], "/dev/pts", "/dev/shm", rules=access.all())
rules.allow(os.devnull, "/dev/ptmx", rules=access.all_file())
rules.apply()
runpy.run_module("ipykernel_launcher", run_name="__main__")
"""
_SEED = "__import__('random').seed(1); __import__('numpy').random.seed(2)"
_NO_DRAWING = "c.InlineBackend.figure_formats = set()"
_START_SECONDS = 60
_SHOWN = 300


class Outcome(NamedTuple):
    error: str  # the name of its class, or nothing
    text: str  # the error's message, or what the cell printed

    def __str__(self) -> str:
        return f"{self.error or 'printed'} {self.text[:_SHOWN]!r}"


def run(sources: list[str], files: Mapping[str, bytes], seconds: float) -> Iterator[Outcome]:
    """Yield each cell's outcome, and stop at one that takes too long."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        for path, content in files.items():
            write_whole(home / "notebook" / path, content)
        # With its list of fonts, which takes seconds to make.
        shutil.copytree(matplotlib.get_cachedir(), home / ".cache/matplotlib")
        write_whole(home / ".ipython/profile_default/ipython_config.py", _NO_DRAWING.encode())
        manager = KernelManager(
            transport="ipc", ip=f"{home}/kernel", connection_file=f"{home}/kernel.json"
        )
        python = sys.executable, "-c", _LAUNCH
        manager.kernel_spec.argv = [*_UNSHARE.split(), *python, "-f", "{connection_file}"]
        with open(os.devnull, "w") as nowhere:
            manager.start_kernel(
                cwd=home / "notebook",
                env=_environment(home),
                independent=True,
                stdout=nowhere,
                stderr=nowhere,
            )
        client = manager.client()
        client.start_channels()
        try:
            client.wait_for_ready(_START_SECONDS)
            _execute(client, _SEED, _START_SECONDS)
            for source in sources:
                yield _execute(client, source, seconds)
        except TimeoutError:
            return
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


def _environment(home: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in os.environ if name.startswith("OPENBLAS_")},
        **ONE_THREAD,
        "HOME": str(home),
        "TMPDIR": str(home),
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "PIP_NO_INDEX": "1",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "TZ": "UTC",
    }


def _execute(client: BlockingKernelClient, source: str, seconds: float) -> Outcome:
    printed = []

    def keep(message: dict) -> None:
        if message["msg_type"] == "stream" and message["content"]["name"] == "stdout":
            printed.append(message["content"]["text"])

    reply = client.execute_interactive(
        source, allow_stdin=False, stop_on_error=False, timeout=seconds, output_hook=keep
    )["content"]
    if reply["status"] == "error":
        return Outcome(reply["ename"], reply["evalue"])
    return Outcome("", "".join(printed))
