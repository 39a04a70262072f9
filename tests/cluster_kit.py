"""Real schedulers and workers, each started in a folder of its own, and ways to grade on them."""

import contextlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import psutil

import kit
from autograder.grading.cluster.client import Cluster
from autograder.judge.job import GradingRequest, Job
from autograder.notebook import parse
from autograder.submissions.selection import Submission
from kit import ipynb

DASK = [sys.executable, "-m", "dask"]
NO_PAGES = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PATIENT = "{seconds: 100}"
# It waits for the test, which finds it by this file in its scratch folder.
GATE = """
import os, time
with open("draft", "w") as file: file.write(str(os.getpid()))
os.rename("draft", "waiting")
while os.path.exists("waiting"): time.sleep(0.02)
"""


@dataclass(frozen=True)
class Host:
    address: str = "127.0.0.1"
    enter: tuple = ()  # put before a command, to run it there

    def dask(self, *arguments):
        return [*self.enter, *DASK, *arguments, "--host", self.address, *NO_PAGES]


HERE = Host()


class Worker:
    def __init__(self, process, home):
        self.process, self.home = process, home

    @property
    def files(self):
        return [Path(top, name) for top, _, names in os.walk(self.home) for name in names]

    @property
    def waiting(self):
        return [path for path in self.files if path.name == "waiting"]

    @property
    def is_clear(self):
        return not any("autograder-" in str(path.relative_to(self.home)) for path in self.files)

    @property
    def address(self):
        return (self.home / "log").read_text().partition("Start worker at:")[2].split()[0]


class Machines:
    def __init__(self, folder, stack, settings, host):
        self._folder, self._stack, self._settings = folder, stack, settings
        file = folder / "scheduler.json"
        protocol = "tls" if any("TLS" in name for name in settings) else "tcp"
        options = "--port", "0", "--protocol", protocol, "--scheduler-file", file
        self.scheduler = self._start("scheduler", host.dask("scheduler", *options), {})
        kit.eventually(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def worker(self, name, threads=1, before=(), host=HERE, **environment):
        options = "--no-nanny", "--nthreads", str(threads)
        command = [*before, *host.dask("worker", self.address, *options)]
        return Worker(self._start(name, command, environment), self._folder / name)

    def _start(self, name, command, environment):
        (home := self._folder / name).mkdir()
        environment = os.environ | self._settings | {"TMPDIR": str(home)} | environment
        with (home / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=home, env=environment, stderr=log)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@contextlib.contextmanager
def machines_in(folder, settings=None, host=HERE):
    folder.mkdir(exist_ok=True)
    with contextlib.ExitStack() as stack:
        yield Machines(folder, stack, settings or {}, host)


def joined(worker):
    kit.eventually(lambda: "Registered to" in (worker.home / "log").read_text())
    return worker


def arguments(address):
    return "grade", "hw", "class", "--scheduler", address


def dask_settings(**settings):
    return {f"DASK_DISTRIBUTED__{name.upper()}": str(value) for name, value in settings.items()}


def grade_on(address, course, **settings):
    return kit.autograder(
        *arguments(address), cwd=course, env=os.environ | dask_settings(**settings)
    )


@contextlib.contextmanager
def grading_on(address, course, host=HERE, **settings):
    command = [*host.enter, sys.executable, "-m", "autograder", *arguments(address)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    environment = os.environ | dask_settings(**settings)
    with subprocess.Popen(command, cwd=course, env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def request(*cells):
    return GradingRequest(Submission(parse("hw.ipynb", ipynb(*cells)), {}))


@contextlib.contextmanager
def panel(address, assignment):
    cluster = Cluster(Job(assignment), address)
    with ThreadPoolExecutor() as pool, contextlib.closing(cluster):
        yield cluster, pool


def open_gates(workers, until):
    def is_over():
        for path in (path for worker in workers for path in worker.waiting):
            path.unlink(missing_ok=True)
        return until()

    kit.eventually(is_over)


def notebook_at(gate):
    return psutil.Process(int(gate.read_text()))


def break_machine(gate):
    notebook = notebook_at(gate)
    notebook.parent().kill()  # the warm parent
    notebook.kill()
