"""The rows that visit a running `serve`, as browsers would."""

import contextlib
import csv
import io
import os
import re
import socket
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import httpx

from autograder.course.assignment import Course
from benchmarks import graders, workload
from benchmarks.bundled import Handin, handins
from benchmarks.commands import OURS, Invalid, autograder, scratch
from benchmarks.table import Figure, Sizes, duration

T = TypeVar("T")

_ASSIGNMENT = "least_squares"
_PAGE = f"/assignments/{_ASSIGNMENT}"
_PATIENCE, _INTERVAL = 60, 0.02


def uploads(sizes: Sizes) -> Iterator[Figure]:
    """One after another, from the moment that the server is up. None is left out as a warm-up."""
    with scratch() as folder:
        autograder(folder, "init", ".")
        group = list(handins(Course.find(folder).assignment(_ASSIGNMENT), sizes.of(20), 0))
        with _serving(folder) as (address, sign_in):
            links = _enrol(address, sign_in, [handin.student for handin in group])
            seconds = [_upload(address, links[handin.student], handin) for handin in group]
    for which, figure in ("median", statistics.median(seconds)), ("worst", max(seconds)):
        work = f"An upload to `serve` until its public result, {which} of {len(group)}"
        yield Figure(work, duration(figure), "", duration(figure), "500 ms", figure <= 0.5)


def rush(sizes: Sizes) -> Iterator[Figure]:
    """Twelve students at a time, each of whom signs in, uploads and waits for the checks."""
    with scratch() as folder:
        autograder(folder, "init", ".")
        group = list(handins(Course.find(folder).assignment(_ASSIGNMENT), sizes.of(300), 0))
        with _serving(folder) as (address, sign_in), ThreadPoolExecutor(12) as pool:
            links = _enrol(address, sign_in, [handin.student for handin in group])
            started = time.perf_counter()
            list(pool.map(lambda each: _upload(address, links[each.student], each), group))
            seconds = time.perf_counter() - started
    work = f"{len(group)} uploads at a deadline, until the last public result"
    yield Figure(work, duration(seconds), "", duration(seconds), "60 s", seconds <= 60)


def pages(sizes: Sizes) -> Iterator[Figure]:
    """The first finds nothing in the server's memory."""
    students = workload.make_class(workload.SMALL, sizes.of(2000))
    views = {"class list, first": "", "list, sorted": "?sort=-total", "class report": "/report"}
    with scratch() as folder:
        graders.ours(folder, workload.SMALL, students)
        with _serving(folder) as (address, sign_in), _browser(address, sign_in) as staff:
            for view, path in views.items():
                reply = staff.get(f"/staff/assignments/{workload.NAME}{path}")
                took = duration(seconds := reply.elapsed.total_seconds())
                work = f"`serve` with {len(students):,} students: {view}"
                yield Figure(work, took, "", took, "1 s", seconds <= 1)


@contextlib.contextmanager
def _serving(folder: Path) -> Iterator[tuple[str, str]]:
    """The server's address, and the staff's link."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, log = f"http://127.0.0.1:{port}", folder / "serve.log"
    command = [str(OURS / "autograder"), "serve", "--port", str(port)]
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}

    def sign_in() -> str | None:
        if server.poll() is not None:
            raise Invalid(f"`autograder serve` stopped:\n{log.read_text()[-3000:]}")
        with socket.socket() as probe:
            is_up = not probe.connect_ex(("127.0.0.1", port))
        link = re.search(rf"{re.escape(address)}/staff/sign-in\?token=\S+", log.read_text())
        return link[0] if link and is_up else None

    with (
        log.open("w") as out,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=out) as server,
    ):
        try:
            yield address, _awaited(sign_in, "the staff's link")
        finally:
            server.terminate()


def _enrol(address: str, sign_in: str, students: list[str]) -> dict[str, str]:
    """Each student's link."""
    with _browser(address, sign_in) as staff:
        fields = {"csrf": _csrf(staff, "/staff/students"), "address": address}
        roster = "roster.csv", "\n".join(["username", *students]).encode()
        staff.post("/staff/students", data=fields, files={"roster": roster})
        links = staff.get("/staff/downloads/links.csv").content.decode("utf-8-sig")
    return {row["student"]: row["link"] for row in csv.DictReader(io.StringIO(links))}


def _upload(address: str, link: str, handin: Handin) -> float:
    with _browser(address, link) as student:
        fields = {"csrf": _csrf(student, _PAGE)}
        files = {"notebook": (f"{_ASSIGNMENT}.ipynb", handin.content)}
        started = time.perf_counter()
        receipt = student.post(_PAGE, data=fields, files=files)
        page = _with_verdicts(receipt) or _awaited(
            lambda: _with_verdicts(student.get(receipt.url)), "the public checks"
        )
        seconds = time.perf_counter() - started
    if "Failed" in page:
        raise Invalid(f"The right answers of {handin.student} failed a public check.")
    return seconds


def _with_verdicts(receipt: httpx.Response) -> str | None:
    if "Public checks" not in receipt.text:
        raise Invalid(f"An upload led to {receipt.url.path}, which is not a receipt.")
    return receipt.text if re.search("Passed|Failed", receipt.text) else None


@contextlib.contextmanager
def _browser(address: str, link: str) -> Iterator[httpx.Client]:
    with httpx.Client(
        base_url=address,
        follow_redirects=True,
        timeout=_PATIENCE,
        trust_env=False,
        event_hooks={"response": [_refuse_errors]},
    ) as browser:
        browser.get(link)
        yield browser


def _refuse_errors(response: httpx.Response) -> None:
    if response.is_error:
        raise Invalid(f"`serve` answered {response.url.path} with {response.status_code}.")


def _csrf(browser: httpx.Client, page: str) -> str:
    if not (field := re.search(r'name="csrf" value="([^"]*)"', browser.get(page).text)):
        raise Invalid(f"{page} has no form.")
    return field[1]


def _awaited(look: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + _PATIENCE
    while (found := look()) is None:
        if time.monotonic() > deadline:
            raise Invalid(f"`serve` did not show {what} in {_PATIENCE} seconds.")
        time.sleep(_INTERVAL)
    return found
