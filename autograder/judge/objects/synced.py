"""The client for otter's cases, which were written to share their data with the notebook.

A case may pass a list and then look at what the student's function did to it, change a variable
and then call a function that reads it, or seed a global generator. So the copies that a case
holds are kept in step with their originals at each call.
"""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from autograder.judge.execution.notebook import NAMES
from autograder.judge.objects.clients import SubmissionClient, Target
from autograder.judge.objects.convert import size_of
from autograder.judge.objects.link import Permission, link_of
from autograder.sandbox.protocol import in_place
from autograder.sandbox.protocol.encode import fingerprint
from autograder.sandbox.protocol.message import ObjectRef, class_name
from autograder.sandbox.runtime import objects

_RECENT = 8  # arguments and results that stay in step, beside the variables that a case names
_THOROUGH_CALLS, _SMALL = 50, 200  # after so many calls, larger copies are looked at less often
# The time that a call spends between processes is added to the limit, up to this multiple of it.
_SECONDS_FOR_A_CALL, _MAX_EXTENSION = 0.001, 5

_GET_STATE: dict[str, Callable[[], object]] = {
    "numpy": np.random.get_state,
    "python": random.getstate,
}
_BUILTIN_TYPES = {
    class_name(kind): kind for kind in (bool, int, float, str, list, tuple, dict, set)
}

_Exported = tuple[Any, int | None]
_VARIABLES = TypeAdapter(dict[str, _Exported])
_RESULT = TypeAdapter(tuple[_Exported, dict[int, Any]])


@dataclass
class _Copy:
    value: object
    fingerprint: bytes  # when it was last in step
    is_variable: bool
    is_small: bool


@dataclass(frozen=True)
class _Original:
    """Unpickles as the object with this key, which is first made from `new` if that is given."""

    key: int
    new: object = None

    def __reduce__(self) -> tuple[Any, ...]:
        if self.new is None:
            return objects.kept, (self.key,)
        return objects.adopt, (self.key, self.new)


class SyncedClient(SubmissionClient):
    def __init__(self, target: Target, *, mutates: bool) -> None:
        """Unless the case `mutates` data, no time is spent on looking for its changes."""
        super().__init__(target)
        self.seeded: set[str] = set()  # the global generators that the case has just seeded
        self._mutates = mutates
        self._copies: dict[int, _Copy] = {}
        self._last_key = self._calls = 0
        self._is_behind = False  # whether the last call left large copies out
        self._most_seconds = _MAX_EXTENSION * target.quota.seconds

    def permits(self, permission: Permission) -> bool:
        """In otter any object can be true, and a student could as well return True."""
        return permission == "truth" or super().permits(permission)

    def names(self, label: str) -> list[str]:
        return self.fetch(NAMES, label, "names")

    def variables(self, label: str, names: Iterable[str]) -> dict[str, Any]:
        """Those of these names that the notebook defines, with their values."""
        names = sorted(names)
        found = self.fetch(_VARIABLES, label, "variables", names)
        return {name: self._hold(*found[name], is_variable=True) for name in names if name in found}

    def catch_up(self, label: str) -> None:
        """Fetch the changes that a long run of calls has passed over."""
        if self._is_behind:
            self._synced_call(label, self._copies, self._changes(self._copies), bool, [], {})

    def finish(self, label: str) -> None:
        """Send the case's last changes, which the question's later cases may rely on."""
        if (changes := self._changes(self._copies)) or self.seeded:
            self._synced_call(label, {}, changes, bool, [], {})

    def _invoke(self, label: str, function: Any, *call: Any) -> Any:
        arguments = [self._original(each) for each in call[0]]
        keywords = {name: self._original(each) for name, each in call[1].items()}
        self._calls += 1
        self.quota.seconds = min(self.quota.seconds + _SECONDS_FOR_A_CALL, self._most_seconds)
        # A simulation makes thousands of calls, and cannot look at large data after each.
        is_thorough = self._calls <= _THOROUGH_CALLS or self._calls.bit_count() == 1
        copies = {key: copy for key, copy in self._copies.items() if is_thorough or copy.is_small}
        value = self._synced_call(
            label, copies, self._changes(copies), function, arguments, keywords
        )
        for key in [key for key, copy in self._copies.items() if not copy.is_variable][:-_RECENT]:
            del self._copies[key]
        return value

    def _synced_call(
        self, label: str, copies: dict[int, _Copy], changes: dict[int, object], *call: object
    ) -> object:
        self.reads, self._is_behind = None, len(copies) < len(self._copies)
        states = {name: _GET_STATE[name]() for name in self.seeded}
        self.seeded.clear()
        request = "synced call", changes, list(copies), states, *call
        result, changed = self.fetch(_RESULT, label, *request)
        for key in changed.keys() & copies.keys():
            in_place.overwrite(copies[key].value, changed[key])
            copies[key].fingerprint = self._fingerprint(copies[key].value)
        return self._hold(*result)

    def _wrap(self, ref: ObjectRef, label: str) -> object:
        """A built-in type is the judge's own, so that `answer is str` can be true."""
        is_class = ref.key == ref.class_key
        builtin = _BUILTIN_TYPES.get(ref.lineage.partition(" ")[0]) if is_class else None
        return builtin or super()._wrap(ref, label)

    def _hold(self, value: object, key: int | None, *, is_variable: bool = False) -> object:
        """Keep a copy in step from now on. If there is one of that object already, return it."""
        if key is None or link_of(value):
            return value
        if key not in self._copies:
            is_small = size_of(value) <= _SMALL
            self._copies[key] = _Copy(value, self._fingerprint(value), is_variable, is_small)
        return self._copies[key].value

    def _original(self, argument: object) -> object:
        if link_of(argument) or not in_place.is_mutable(argument):
            return argument
        for key, copy in self._copies.items():
            if copy.value is argument:
                return _Original(key)
        self._last_key -= 1
        self._hold(argument, self._last_key)
        return _Original(self._last_key, argument)

    def _changes(self, copies: dict[int, _Copy]) -> dict[int, object]:
        changes = {}
        for key, copy in copies.items():
            if (now := self._fingerprint(copy.value)) != copy.fingerprint:
                changes[key], copy.fingerprint = copy.value, now
        return changes

    def _fingerprint(self, value: object) -> bytes:
        return fingerprint(value, link_of) if self._mutates else b""
