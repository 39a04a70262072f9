"""The globals of a test cell that runs in the judge, kept in step with the notebook's."""

import contextlib
from collections.abc import Callable
from functools import cached_property
from typing import Any

from autograder.judge.formats import global_names
from autograder.judge.objects.synced import SyncedClient
from autograder.notebook import Notebook
from autograder.sandbox.runtime.nbgrader_cells import bind, unbind

_DELETED = object()


class Namespace(dict[str, Any]):
    """In nbgrader a test and the student's functions share their globals.

    So before each call, the notebook is told of the names that the test has bound or deleted, if
    its functions read them. And the names that its functions rebind are fetched again after it.
    """

    def __init__(self, student: SyncedClient, label: str, notebook: Notebook) -> None:
        super().__init__()
        self.may_share: Callable[[str], bool] = lambda _: False  # for the statement that is running
        self._student, self._label, self._notebook = student, label, notebook
        self._changed: dict[str, object] = {}
        self._stale: set[str] = set()
        self._own: set[str] = set()  # that the test has bound, and the notebook is not told of
        student.on_call = lambda _: self._share()

    def __setitem__(self, name: str, value: object) -> None:
        super().__setitem__(name, value)
        self._note(name, value)

    def __delitem__(self, name: str) -> None:
        self.pop(name, None)
        self._note(name, _DELETED)

    def __missing__(self, name: str) -> Any:
        if name not in self._stale:
            raise KeyError(name)
        self._stale.remove(name)
        self.update(found := self._student.variables(self._label, [name]))
        return found[name]

    @cached_property
    def _functions(self) -> global_names.Uses:
        return global_names.in_functions(self._notebook.sources)

    def _note(self, name: str, value: object) -> None:
        self._stale.discard(name)
        if self.may_share(name):
            self._changed[name] = value
            self._own.discard(name)
        else:
            self._changed.pop(name, None)
            self._own.add(name)

    def _share(self) -> None:
        reads, binds = self._functions
        changed = {name: self._changed[name] for name in self._changed.keys() & (reads | binds)}
        self._changed.clear()
        for name, value in changed.items():
            change = (unbind, name) if value is _DELETED else (bind, name, value)
            with contextlib.suppress(TypeError):  # it cannot be sent
                self._student.apply(name, *change, record=False)
        for name in binds - self._own:
            self.pop(name, None)
            self._stale.add(name)
