"""One test's conversation with a notebook: the student's, or the reference."""

import hashlib
import io
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn, TypeVar

import cloudpickle
import pytest
from pydantic import TypeAdapter

from autograder.errors import GraderError
from autograder.judge.execution import replies
from autograder.judge.execution.connection import Connection
from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.execution.replies import Raised, Reply
from autograder.judge.objects.compare import is_identical
from autograder.judge.objects.proxy import Proxy, Record
from autograder.results import Problem, printable
from autograder.sandbox.isolation.monitor import Quota
from autograder.sandbox.process import GARBLED, Died
from autograder.sandbox.protocol.decode import decode
from autograder.sandbox.protocol.encode import encode
from autograder.sandbox.protocol.message import Malformed, Message, ObjectRef
from autograder.sandbox.runtime.calls import kept

__tracebackhide__ = True

T = TypeVar("T")
_NOVEL_SECONDS = 120  # for the reference, on arguments that a student's answer has had a part in
NOTHING = object()  # the value of a call that did not return


@dataclass
class CallRecord:
    """A call or a look-up, kept in case the test fails."""

    label: str
    inputs: dict[str, object] = field(default_factory=dict)
    is_call: bool = False
    value: object = NOTHING
    printed: str = ""
    changed: tuple[str, ...] = ()


class Stopped(pytest.fail.Exception):  # type: ignore[misc,name-defined]
    """Fails the test, and is not an `Exception`, so that `raises` cannot take it for one."""

    def __init__(self, message: str, problem: Problem | None = None) -> None:
        super().__init__(message)
        self.problem = problem


class MissingName(AttributeError):
    def __init__(self, name: str, *, is_stub: bool) -> None:
        super().__init__(f"`{name}` is {'not written yet' if is_stub else 'not defined'}.")
        self.wanted, self.is_stub = name, is_stub


class RemoteError(Exception):
    """Mixed into the class of an exception that a notebook's code raised."""

    client: "NotebookClient"
    raised: Raised

    def __str__(self) -> str:
        return printable(self.raised.message)


class NotebookClient:
    def __init__(self) -> None:
        self.uses: deque[CallRecord] = deque(maxlen=8)
        self.fault: Exception | None = None  # the grader's own, whatever the test makes of it
        self.reads: set[str] | None = set()  # the names looked up, while it has done nothing else
        self._printed = ""

    def use(self, label: str, *request: object) -> Any:
        self.uses.append(use := CallRecord(label))
        use.value = self.ask(label, *request)
        return use.value

    def call(
        self, function: Proxy, arguments: tuple[Any, ...], keywords: dict[str, Any], *, echo: bool
    ) -> Record:
        known = function._remote.parameters[: len(arguments)]
        names = [*known, *(f"argument{n + 1}" for n in range(len(known), len(arguments)))]
        inputs = dict(zip(names, arguments, strict=True)) | keywords
        label = f"{function._label}({', '.join([*names, *(f'{k}={k}' for k in keywords)])})"
        self.uses.append(use := CallRecord(label, inputs, is_call=True))
        self._printed = ""
        try:
            value = self.ask(label, "call", function, arguments, keywords, echo)
        finally:
            use.printed = self._printed
        use.value, after = value if echo else (value, ())
        sent = [*zip(names, arguments, strict=True), *keywords.items()] if echo else []
        changed = [name for (name, old), new in zip(sent, after, strict=True) if _differs(old, new)]
        use.changed = tuple(changed)
        return Record(use.value, use.printed, use.changed)

    def ask(self, label: str, *request: object) -> Any:
        self.reads = (
            {*self.reads, label} if self.reads is not None and request[0] == "name" else None
        )
        pickler = _Pickler(content := io.BytesIO(), self)
        try:
            pickler.dump(request)
        except Exception as error:
            raise TypeError(f"an argument of `{label}` cannot be sent: {error}") from error
        try:
            reply = self._exchange(content.getvalue(), label, partial(Proxy, self, label=label))
        except Exception as error:
            self.fault = error
            raise
        self._printed = reply.printed
        match reply.outcome:
            case "missing":
                raise MissingName(label, is_stub=reply.value is True)
            case "raised":
                self._raise(reply.value, label)
            case "large":
                raise Stopped(f"`{label}` is too large to check: {printable(str(reply.value))}.")
        return reply.value

    def _exchange(self, request: bytes, label: str, wrap: Callable[[ObjectRef], object]) -> Reply:
        raise NotImplementedError

    def _problem(self, raised: Raised) -> Problem | None:
        return None

    def _raise(self, raised: Raised, label: str) -> NoReturn:
        problem = self._problem(raised)
        if (known := raised.known_type()) is None:
            raise Stopped(f"`{label}` raised {raised.name}.", problem)
        bases = (RemoteError,) if known is Exception else (RemoteError, known)
        kind: Any = type(
            raised.name, bases, {"__init__": lambda *_: None, "__module__": "builtins"}
        )
        error = kind(raised.message)
        error.client, error.raised, error.args = self, raised, (raised.message,)
        for frame in problem.frames if problem else ():
            error.add_note(f"cell {frame.cell}, line {frame.line}: {frame.code}")
        raise error


class SubmissionClient(NotebookClient):
    def __init__(
        self,
        run: NotebookExecution,
        connect: Callable[[], Connection],
        quota: Quota,
        forbidden: dict[tuple[str, str], str] | None,
    ) -> None:
        """`forbidden` is None for otter's cases, which take the copy just as it is."""
        super().__init__()
        self.run = run
        self.line: Connection | None = None
        self.quota = quota
        self.is_discreet = False  # whether even its notes could give a hidden test away
        self.undefined: set[str] = set()
        self.stopped: Stopped | None = None  # stands even if the test swallows it
        self._connect, self._forbidden = connect, forbidden

    def fetch(self, shape: TypeAdapter[T], label: str, *request: object) -> T:
        try:
            return replies.checked(shape, self.ask(label, *request))
        except Malformed:
            raise Stopped(f"`{label}` {GARBLED}.") from None

    def _exchange(self, request: bytes, label: str, wrap: Callable[[ObjectRef], object]) -> Reply:
        if self.stopped:
            raise self.stopped
        try:
            if self.line is None:
                self.line = self._connect()
                seconds, memory = self.quota.seconds, self.quota.memory
                self.quota = self.line.process.allow(seconds, memory)
                if self._forbidden is not None:
                    self.line.ask("begin", self._forbidden, self.run.limits.memory - memory)
            reply = self.line.send(request, wrap)
        except Died as death:
            message = f"`{label}` {death}."
            self.stopped = Stopped(message, Problem(message, fatal=True))
            raise self.stopped from None
        if not self.is_discreet:
            self.run.note(reply)
        sys.stdout.write(printable(reply.printed, sys.maxsize))  # where `capsys` looks
        if reply.outcome == "missing":
            self.undefined.add(label)
        elif reply.outcome == "raised" and reply.value.undefined:
            self.undefined.add(reply.value.undefined)
        for kind, name in reply.notes:
            if kind == "stub":
                self.undefined.add(name)
            if kind == "forbidden":
                self.stopped = Stopped(
                    f"`{label}` uses `{printable(name, 100)}`, which this question forbids."
                )
                raise self.stopped
        return reply

    def _problem(self, raised: Raised) -> Problem:
        return raised.problem(self.run.notebook)


class ReferenceClient(NotebookClient):
    """Answers from `memory` for as long as this test asks what it has asked before."""

    def __init__(
        self,
        connect: Callable[[], Connection],
        topic: str,
        memory: dict[bytes, Message],
        *,
        learn: bool,
    ) -> None:
        super().__init__()
        self._connect, self._memory, self._learn = connect, memory, learn
        self._history = hashlib.sha256(topic.encode())
        self._unsent = [cloudpickle.dumps(("begin", {}, 0))]

    def _exchange(self, request: bytes, label: str, wrap: Callable[[ObjectRef], object]) -> Reply:
        self._history.update(request)
        self._unsent.append(request)
        received = self._memory.get(key := self._history.digest())
        if received is None:
            line = self._connect()
            line.process.allow(line.process.limits.seconds if self._learn else _NOVEL_SECONDS)
            try:
                received = [line.exchange(each) for each in self._unsent][-1]
            except Died as death:
                raise GraderError(f"The reference's `{label}` {death}.") from None
            self._unsent.clear()
            if self._learn:
                self._memory[key] = received
        reply = replies.parse(Message(received.tree, received.blob.copy()), wrap)
        if reply.outcome == "memory":
            raise GraderError(f"The reference's `{label}` ran out of memory.")
        return reply


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles go one way only, into the sandbox, so an argument can be almost anything."""

    def __init__(self, file: io.BytesIO, client: NotebookClient) -> None:
        super().__init__(file)
        self._client = client

    def reducer_override(self, value: object) -> object:
        if type(value) is not Proxy:
            return super().reducer_override(value)
        if value._client is not self._client:
            raise TypeError(f"{value!r} belongs to another notebook or another test")
        return kept, (value._remote.key,)


def _differs(before: object, after: object) -> bool:
    """Compares an argument with its echo, after putting it through the same encoding."""
    if isinstance(after, Proxy):
        return False  # not data, so there is nothing to compare
    tree, buffers = encode(before, lambda value: ObjectRef(0, type(value).__name__))
    return not is_identical(after, decode(Message(tree, bytearray().join(buffers))))
