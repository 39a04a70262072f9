"""Gives a notebook a /tmp of its own, by leading such paths into its scratch folder.

The real /tmp is every user's and stays closed. A mount would cover more than these wrappers do,
but needs namespaces, and a grade must not depend on whether the machine has them.
"""

import os
import re
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import wrapt

_IN_PATH = re.compile(r"^/tmp(?=/+([^/]*)|$)")
_IN_COMMAND = re.compile(r"""(?<![\w/.~})-])/tmp(?=/+([^/\s'";|&)]*)|[\s'";|&)]|$)""")
_ONE_PATH = "access chdir listdir lstat mkdir open readlink remove rmdir scandir stat unlink utime"
_TWO_PATHS = "link rename replace symlink"
_KEYWORDS = {"command", "database", "dst", "file", "path", "src"}  # by which those take a path
# These open files from C. So do polars and pyarrow, but they ask `expanduser` for the path first.
_LIBRARIES = {
    "numpy": "fromfile",
    "posixpath": "expanduser",
    "sqlite3": "connect",
    "sqlite3.dbapi2": "connect",
    "torch.serialization": "_open_zipfile_writer",
}

_folder = ""
_real: set[str] = set()  # names in /tmp that mean what they say


def keep_real(paths: Iterable[str | Path]) -> None:
    """Leave alone the folders of /tmp that hold these: the libraries, say, or the sandbox."""
    found = (_IN_PATH.match(str(path)) for path in paths)
    _real.update(match[1] for match in found if match and match[1])


def create(scratch: Path) -> str:
    global _folder
    _folder = str(scratch / "tmp")
    os.makedirs(_folder, exist_ok=True)
    return _folder


def install() -> None:
    for count, names in (1, _ONE_PATH), (2, _TWO_PATHS):
        for name in names.split():
            _wrap(os, name, count)
    for module, name in _LIBRARIES.items():
        wrapt.register_post_import_hook(lambda loaded, name=name: _wrap(loaded, name, 1), module)
    wrapt.wrap_function_wrapper(subprocess.Popen, "_execute_child", _run_program)
    os.system = _Redirected(os, "system", 1, _in_command)


def path(location: Any) -> Any:
    """Return where a path really is. Anything else, such as a descriptor, is returned as it is."""
    text = os.fspath(location) if isinstance(location, os.PathLike) else location
    if isinstance(text, str) and text.startswith("/tmp"):
        return _IN_PATH.sub(_replacement, text)
    return location


def as_written(output: str) -> str:
    """Put /tmp back in what a program has printed."""
    return output.replace(_folder, "/tmp")


def _in_command(argument: Any) -> Any:
    return _IN_COMMAND.sub(_replacement, argument) if isinstance(argument, str) else path(argument)


def _replacement(match: re.Match[str]) -> str:
    return _folder if _folder and match[1] not in _real else match[0]


def _run_program(execute: Any, _: object, arguments: Any, keywords: Any) -> None:
    command, executable, before, close_fds, pass_fds, cwd, *rest = arguments
    is_list = isinstance(command, list | tuple)
    command = list(map(_in_command, command)) if is_list else _in_command(command)
    execute(command, executable, before, close_fds, pass_fds, path(cwd), *rest, **keywords)


def _wrap(module: Any, name: str, count: int) -> None:
    if original := getattr(module, name, None):
        setattr(module, name, wrapper := _Redirected(module, name, count, path))
        for abilities in os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks:
            if original in abilities:
                abilities.add(wrapper)


class _Redirected:
    """A function whose first arguments are redirected.

    Like a built-in, it does not bind when kept in a class, and is pickled by its name.
    """

    def __init__(self, module: Any, name: str, count: int, redirect: Callable[[Any], Any]) -> None:
        self.__wrapped__, self.__module__ = getattr(module, name), module.__name__
        self.__name__ = self.__qualname__ = name
        self._count, self._redirect = count, redirect

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        paths = map(self._redirect, arguments[: self._count])
        for name in _KEYWORDS.intersection(keywords):
            keywords[name] = self._redirect(keywords[name])
        return self.__wrapped__(*paths, *arguments[self._count :], **keywords)

    def __reduce__(self) -> str:
        return self.__name__
