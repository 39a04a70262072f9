"""Notices a call to a forbidden function, whatever it was imported as."""

import mmap
import sys
import threading
from types import FrameType
from typing import Any

from autograder.sandbox.runtime import notes


class ForbiddenCallDetector:
    """A context manager around each tested call. It costs nothing unless something is forbidden."""

    def __init__(self) -> None:
        self._forbidden: dict[tuple[str, str], str] = {}
        self._watching = self._audited = False

    def forbid(self, forbidden: dict[tuple[str, str], str]) -> None:
        """From (top package, qualified name) to the name that the test's author used."""
        self._forbidden = forbidden
        if forbidden:
            self._found = mmap.mmap(-1, 256)  # shared, so that a fork can report too
        self._prefixes = tuple(name for _, name in forbidden)

    def __enter__(self) -> None:
        if self._forbidden:
            if not self._audited:
                sys.addaudithook(self._audit)
                self._audited = True
            threading.setprofile(self._see)
            sys.setprofile(self._see)
            self._watching = True

    def __exit__(self, *_: object) -> None:
        if self._watching:
            self._watching = False
            sys.setprofile(None)
            threading.setprofile(None)
            if found := self._found[:].rstrip(b"\0"):
                notes.add("forbidden", found.decode(errors="replace"))

    def _see(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call":
            if (name := frame.f_code.co_qualname).startswith(self._prefixes):
                self._report(frame.f_globals.get("__name__"), name)
        elif event == "c_call" and (name := function.__qualname__).startswith(self._prefixes):
            self._report(function.__module__, name)

    def _report(self, module: object, name: str) -> None:
        package = str(module).partition(".")[0]
        for owner in name, name.partition(".")[0]:  # a method counts as its class
            if (package, owner) in self._forbidden:
                self._note(self._forbidden[package, owner])

    def _note(self, name: str) -> None:
        if not self._found[0]:
            self._found[:] = name.encode()[:256].ljust(256, b"\0")

    def _audit(self, event: str, _: object) -> None:
        # A new thread switches its own profile on. Anything else is switching ours off.
        if event == "sys.setprofile" and self._watching and sys.getprofile() is not None:
            self._note("sys.setprofile")
