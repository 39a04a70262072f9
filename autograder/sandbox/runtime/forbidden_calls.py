"""Notices a call to a forbidden function or module, whatever it was imported as."""

import mmap
import re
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
        """From (top package, qualified name) to the name that the test's author used.

        A whole module is given as (its full name, "").
        """
        self._forbidden = forbidden
        if forbidden:
            self._found = mmap.mmap(-1, 256)  # shared, so that a fork can report too
        self._prefixes = tuple(name for _, name in forbidden if name)
        self._modules = [module for module, name in forbidden if not name]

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
        if self._modules and event == "call":
            self._see_module(frame.f_globals.get("__name__"), frame.f_back)
        elif self._modules and event == "c_call":
            self._see_module(function.__module__, frame)
        if event == "call":
            if (name := frame.f_code.co_qualname).startswith(self._prefixes):
                self._report(frame.f_globals.get("__name__"), name)
        elif event == "c_call" and (name := function.__qualname__).startswith(self._prefixes):
            self._report(function.__module__, name)

    def _see_module(self, module: object, caller: FrameType | None) -> None:
        """Another library's use of the module is not the student's."""
        for forbidden in self._modules:
            if f"{module}.".startswith(f"{forbidden}.") and not _is_library(caller):
                self._note(self._forbidden[forbidden, ""])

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


def _is_library(frame: FrameType | None) -> bool:
    """Whether a call comes from an installed module, looking past a decorator's wrapper."""
    while frame and _is_installed(frame) and re.search("wrap|inner", frame.f_code.co_name):
        frame = frame.f_back
    return frame is not None and _is_installed(frame)


def _is_installed(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    is_installed = package in sys.stdlib_module_names or "-packages/" in frame.f_code.co_filename
    return is_installed and package != "autograder"  # which calls what the student has named
