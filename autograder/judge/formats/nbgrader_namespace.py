"""The globals of a test cell that runs in the judge, kept in step with the notebook's.

In nbgrader a test and the student's functions share their globals. Here only so much is shared as
honest work needs, since a function could read an expected value, or rebind the test's helper.
"""

import ast
import contextlib
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from autograder.course.formats.nbgrader.statements import Statement
from autograder.judge.formats import case_scope, global_names
from autograder.judge.formats.nbgrader_prelude import Step
from autograder.judge.objects.clients import CallRecord
from autograder.judge.objects.synced import SyncedClient
from autograder.layout import Role
from autograder.sandbox.runtime.nbgrader_cells import bind, compiled, unbind

_DELETED = object()
_CODE = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom


@dataclass(frozen=True)
class SharedNames:
    """What the source says of the names that a test and the student's functions may both use."""

    replaceable: frozenset[str]  # that even a hidden test may set for them, as in `del helper`
    visible: frozenset[str]  # that the visible tests bind
    rebound: frozenset[str]  # that the solution's functions rebind
    variables: frozenset[str]  # that the other cells assign

    @classmethod
    def of(cls, test: Sequence[Statement], earlier: Sequence[Step]) -> "SharedNames":
        own = [step for step in earlier if step.role is not Role.TEST]
        tests = [*(step.statement for step in earlier if step.role is Role.TEST), *test]
        shown = (compiled(each.code) for each in tests if not each.is_hidden)
        functions = global_names.in_functions(step.statement.code for step in own)
        code = {n for s in own if isinstance(s.statement.node, _CODE) for n in s.uses.binds}
        return cls(
            replaceable=frozenset({*case_scope.BUILTINS, *functions.reads, *code}),
            visible=global_names.at_top_level(shown).binds,
            rebound=functions.binds,
            variables=frozenset(name for step in own for name in step.uses.binds) - code,
        )

    def without_solution(self) -> "SharedNames":
        """A right answer may rebind any of the notebook's variables."""
        return replace(self, rebound=self.rebound | self.variables)


class Namespace(dict[str, Any]):
    """Before each call, the notebook is told of the names that the test has bound or deleted.

    After it, the notebook's variables are fetched again if its functions rebind them.
    """

    def __init__(
        self,
        student: SyncedClient,
        label: str,
        functions: global_names.Uses,
        shared: SharedNames,
        from_notebook: Set[str],
    ) -> None:
        """`functions` are the student's. The test reads `from_notebook` before it binds them."""
        super().__init__()
        self._student, self._label, self._shared = student, label, shared
        self._used = functions.reads | functions.binds
        self._rebound = set(functions.binds & (shared.rebound | from_notebook))
        self._is_own = self._is_secret = False
        self._changed: dict[str, object] = {}  # that the notebook is yet to be told of
        self._stale: set[str] = set()
        self._private: set[str] = set()  # that the test has bound, and the notebook is not told of
        student.on_call = self._share

    def begin_statement(self, *, is_own: bool, is_secret: bool) -> None:
        """It is the test's own or its prelude's, and secret if it or one before is hidden."""
        self._is_own, self._is_secret = is_own, is_secret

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

    def _note(self, name: str, value: object) -> None:
        self._stale.discard(name)
        if name not in self._shared.rebound:
            self._rebound.discard(name)
        if name in self._shared.replaceable if self._is_secret else self._is_own:
            self._changed[name] = value
            self._private.discard(name)
        else:
            self._changed.pop(name, None)
            self._private.add(name)

    def _share(self, call: CallRecord) -> None:
        changed = {name: self._changed[name] for name in self._changed.keys() & self._used}
        self._changed.clear()
        # A function may use a visible test's name where it means its own argument.
        for name in self._private & self._shared.visible & self._used & self.keys():
            if any(self[name] is argument for argument in call.inputs.values()):
                changed[name] = self[name]
        for name, value in changed.items():
            change = (unbind, name) if value is _DELETED else (bind, name, value)
            with contextlib.suppress(TypeError):  # it cannot be sent
                self._student.apply(name, *change, record=False)
        for name in self._rebound - self._private:
            self.pop(name, None)
            self._stale.add(name)
