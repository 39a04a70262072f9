"""Records which files the tests read, so that a change to any of them counts as a new test."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_SYSTEM = "/dev", "/etc", "/proc", "/sys", "/usr"


class FileAccessLog:
    """Sees every file that Python code in this process opens, from now until `stop`."""

    def __init__(self) -> None:
        self._read: set[str] = set()
        self._written: set[str] = set()
        self._is_recording = True
        sys.addaudithook(self._on_event)  # which can never be removed

    def stop(self, course: Path, scratch: Path) -> tuple[str, ...]:
        """Return the instructor's files that were read. Those in the course are relative to it."""
        self._is_recording = False
        # A module that comes from cached bytecode is imported without its source being opened.
        modules = (vars(module).get("__file__") for module in _loaded_modules())
        names = (self._read - self._written).union(filter(None, modules))
        installed = sys.prefix, sys.base_prefix, Path(__file__).parents[1], scratch
        found = []
        for name in _outside(names, installed):
            path = Path(name)
            if path.is_relative_to(course):
                path = path.relative_to(course)
            elif name.startswith(_as_prefixes(_SYSTEM)):
                continue
            is_cache = any(part.startswith(".") or part == "__pycache__" for part in path.parts)
            if not is_cache and "site-packages" not in path.parts and os.path.isfile(name):
                found.append(str(path))
        return tuple(sorted(found))

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_recording or event not in ("open", "sqlite3.connect"):
            return
        if isinstance(arguments[0], str | bytes | os.PathLike):
            is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)
            name = os.path.abspath(os.fsdecode(arguments[0]))
            (self._written if is_write else self._read).add(name)


def _loaded_modules() -> list[object]:
    return [module for module in list(sys.modules.values()) if type(module) is type(sys)]


def _outside(names: Iterable[str], folders: Iterable[str | Path]) -> list[str]:
    prefixes = _as_prefixes(folders)
    return [name for name in names if not name.startswith(prefixes)]


def _as_prefixes(folders: Iterable[str | Path]) -> tuple[str, ...]:
    return tuple(os.path.join(folder, "") for folder in folders)
