"""Pickles a test's requests. Pickles go only into the sandbox, so they can hold almost anything."""

import io
import sys
from types import FunctionType, GeneratorType
from typing import Any

import cloudpickle

from autograder.judge.objects.errors import MissingName, origin_of
from autograder.judge.objects.link import Owner, link_of
from autograder.judge.objects.proxy import describe
from autograder.sandbox.runtime.objects import kept


def is_hidden_test(file: str) -> bool:
    return "/tests/hidden/" in file


def dumps(request: object, owner: Owner) -> bytes:
    _Pickler(content := io.BytesIO(), owner).dump(request)
    return content.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, owner: Owner) -> None:
        super().__init__(file)
        self._owner = owner

    def reducer_override(self, value: Any) -> object:
        if link := link_of(value):
            if link.owner is not self._owner:
                raise TypeError(f"{describe(value)} belongs to another notebook or another test")
            return kept, (link.ref.key,)
        if type(value) is GeneratorType:
            return iter, (list(value),)
        if isinstance(value, BaseException) and (reduced := _reduce_error(value)):
            return reduced
        if isinstance(value, FunctionType | type):
            _send_code_if_hidden(value.__module__)
        return super().reducer_override(value)


def _reduce_error(error: BaseException) -> object:
    """Send a notebook's exception back as itself, or as its nearest known class."""
    if isinstance(error, MissingName):
        return AttributeError, error.args
    if not (origin := origin_of(error)):
        return None
    if link := link_of(origin.raised.instance):
        return kept, (link.ref.key,)
    return origin.raised.known_type() or Exception, (origin.raised.message,)


def _send_code_if_hidden(name: str) -> None:
    """The sandbox cannot import a hidden test's module, so its functions are sent by value."""
    module = sys.modules.get(name)
    if is_hidden_test(str(getattr(module, "__file__", ""))):
        cloudpickle.register_pickle_by_value(module)
