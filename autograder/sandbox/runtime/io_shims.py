"""What a notebook reaches for beyond its folder: data at another path or a URL, or a package.

A file that the assignment ships is served in place of any missing file or URL of the same name.
The rest fails as the sandbox makes it fail, and is noted so that the feedback can name it.
"""

import builtins
import contextlib
import email.message
import io
import os
import re
import socket
import sys
import tempfile
import urllib.error
import urllib.parse
import urllib.request
import urllib.response
from collections import Counter
from collections.abc import Callable
from pathlib import PureWindowsPath
from typing import Any, NoReturn

import numpy as np
import wrapt

from autograder.sandbox.runtime import notes, private_tmp

_open, _stat = io.open, os.stat
_init_socket = socket.socket.__init__
_shipped: dict[str, str] = {}  # from a name in lower case to the path


def ship(paths: list[str]) -> None:
    counts = Counter(map(_name, paths))
    _shipped.update({_name(p): os.path.abspath(p) for p in paths if counts[_name(p)] == 1})


def install() -> None:
    builtins.open = io.open = _open_or_shipped
    datasource = np.lib._datasource
    datasource.open = _or_shipped(datasource.open)  # for loadtxt and genfromtxt
    urllib.request.OpenerDirector.open = _urlopen  # type: ignore[method-assign, assignment]
    socket.getaddrinfo = socket.gethostbyname = _no_network
    socket.socket.__init__ = _new_socket  # type: ignore[method-assign]
    wrapt.register_post_import_hook(_patch_requests, "requests.adapters")
    wrapt.register_post_import_hook(_patch_seaborn, "seaborn.utils")
    os.stat = _stat_or_shipped  # for `os.path.exists`, `Path.is_file` and `shutil.copy`
    for abilities in os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks:
        abilities.add(_stat_or_shipped)


def note_addresses(command: str) -> None:
    """Note the hosts and course files that a shell line such as `!wget` is about to ask for."""
    for url in re.findall(r"https?://[^\s'\"\[\]]+", command):
        with contextlib.suppress(urllib.error.URLError):
            _download(url)


def note_error(error: BaseException) -> None:
    if isinstance(error, ModuleNotFoundError) and error.name:
        notes.add("package", "google.colab" if error.name == "google" else error.name)


def _name(path: str) -> str:
    name = PureWindowsPath(path).name.lower()  # which splits at both kinds of slash
    return re.sub(r" ?\(\d+\)(?=\.\w+$)", "", name)  # as a browser names a second download


def _shipped_path(location: Any) -> str | None:
    if not isinstance(location, str | os.PathLike):
        return None
    path = _shipped.get(_name(os.fsdecode(location)))
    if path:
        notes.add("data", os.path.basename(path))
    return path


def _or_shipped(opener: Callable[..., Any]) -> Callable[..., Any]:
    def open(file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
        try:
            return opener(private_tmp.path(file), mode, *arguments, **keywords)
        except (FileNotFoundError, PermissionError):
            if set(mode) - set("rbt") or not (path := _shipped_path(file)):
                raise
        return opener(path, mode, *arguments, **keywords)

    return staticmethod(open)  # like the built-in, it must not bind when kept in a class


_open_or_shipped = _or_shipped(_open)


def _stat_or_shipped(path: Any, **keywords: Any) -> os.stat_result:
    try:
        return _stat(path, **keywords)
    except FileNotFoundError:
        # Inside its own folder, a notebook may be asking whether it has made that file yet.
        name = os.fsdecode(path)
        is_own = os.path.abspath(name).startswith(os.path.dirname(tempfile.gettempdir()))
        if (is_own and not PureWindowsPath(name).drive) or _name(name) not in _shipped:
            raise
    return _stat(_shipped[_name(name)])


def _patch_seaborn(utils: Any) -> None:
    class AnyName(list[str]):
        def __contains__(self, name: object) -> bool:
            return True

    utils.get_dataset_names = AnyName  # so that `load_dataset` goes on to ask for the file


def _download(url: str) -> io.BytesIO:
    address = urllib.parse.urlsplit(url)
    path = _shipped_path(urllib.parse.unquote(address.path)) or _no_network(address.hostname)
    with _open(path, "rb") as file:
        return io.BytesIO(file.read())


def _urlopen(self: object, url: Any, *_: object, **__: object) -> urllib.response.addinfourl:
    url = getattr(url, "full_url", url)
    return urllib.response.addinfourl(_download(url), email.message.Message(), url, 200)


def _patch_requests(adapters: Any) -> None:
    def send(self: object, request: Any, **_: object) -> Any:
        response = adapters.Response()
        try:
            response.raw = _download(request.url)
        except urllib.error.URLError as error:  # a notebook may catch this and use a local copy
            raise adapters.ConnectionError(error.reason, request=request) from None
        response.url, response.status_code = request.url, 200
        response.request, response.encoding = request, "utf-8"
        return response

    adapters.HTTPAdapter.send = send


def _new_socket(self: socket.socket, *arguments: Any, **keywords: Any) -> None:
    try:
        _init_socket(self, *arguments, **keywords)
    except PermissionError:
        if "urllib3" not in sys._getframe(1).f_code.co_filename:  # it probes when imported
            notes.add("network", "a socket")
        raise


def _no_network(host: object = None, *_: object, **__: object) -> NoReturn:
    notes.add("network", host)
    raise urllib.error.URLError(f"there is no network while grading, so {host} is out of reach")
