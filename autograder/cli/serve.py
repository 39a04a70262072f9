"""`serve`: listen, say where, and stop cleanly."""

import contextlib
import ipaddress
import signal
import socket
from functools import partial
from pathlib import Path

import uvicorn

from autograder.course.assignment import Assignment, Course
from autograder.course.locate import locate
from autograder.errors import UserError
from autograder.gradebook.store import FILENAME, Gradebook
from autograder.web.app import create_app
from autograder.web.state import AppState


def run_server(
    assignments: list[str], host: str, port: int, python: Path | None, *, confined: bool
) -> None:
    def load(argument: str) -> Assignment:
        return locate(argument).with_python(python)

    loaders = [partial(load, each) for each in assignments or Course.find(Path.cwd()).names]
    if not loaders:
        raise UserError("grading.yml lists no assignment, so there is nothing to serve.")

    def announce(token: str) -> None:
        place = f"[{host}]" if ":" in host else host
        with contextlib.suppress(OSError):  # nobody may be reading any more
            print(f"Staff sign in at http://{place}:{port}/staff/sign-in?token={token}", flush=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        contextlib.suppress(KeyboardInterrupt),
        _listen(host, port) as listener,
        contextlib.closing(Gradebook(loaders[0]().root / FILENAME)) as gradebook,
        contextlib.closing(AppState(gradebook, loaders, announce, confined=confined)) as state,
    ):
        state.open()
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            print("Other machines can reach this, unencrypted. Put it behind a TLS proxy.")
        state.console.renew()
        config = uvicorn.Config(
            create_app(state),
            log_level="warning",
            access_log=False,  # the addresses of the ways in hold tokens
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each page waits 40 ms
    return listener
