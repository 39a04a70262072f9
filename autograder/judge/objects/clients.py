"""One test's requests to one notebook: the student's, or the solution."""

import hashlib
import sys
from collections import deque
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

from pydantic import TypeAdapter

from autograder.errors import GraderError
from autograder.judge.execution import replies
from autograder.judge.execution.connection import Connection
from autograder.judge.execution.replies import Raised, Reply
from autograder.judge.objects import pickling
from autograder.judge.objects.classes import Proxies
from autograder.judge.objects.compare import is_identical
from autograder.judge.objects.errors import ExceptionClasses, MissingName, Stopped
from autograder.judge.objects.link import Permission, link_of
from autograder.notebook import Notebook
from autograder.results import printable
from autograder.sandbox.isolation.monitor import Quota
from autograder.sandbox.process import GARBLED, Died
from autograder.sandbox.protocol.decode import decode
from autograder.sandbox.protocol.encode import encode, fingerprint
from autograder.sandbox.protocol.message import Malformed, Message, ObjectRef

__tracebackhide__ = True

T = TypeVar("T")
Wrap = Callable[[ObjectRef], object]

NOTHING = object()  # the value of a call that did not return
_NOVEL_SECONDS = 120  # for the solution, on arguments that it was not calibrated on


@dataclass
class CallRecord:
    """A call or a look-up, kept in case the test fails."""

    label: str
    number: int = 0  # its place among the test's records
    inputs: dict[str, object] = field(default_factory=dict)
    is_call: bool = False
    callee: str = ""  # the name of the function or method that was called
    value: Any = NOTHING
    printed: str = ""
    changed: tuple[str, ...] = ()  # the names of the arguments that the call modified


class NotebookClient:
    def __init__(self, permissions: Set[Permission] | None = None) -> None:
        """With no `permissions`, as for the solution, everything is permitted."""
        self.is_open = True
        self.has_kept_back = False
        self.records: deque[CallRecord] = deque(maxlen=8)
        self.fault: Exception | None = None  # the grader's own, whatever the test makes of it
        self.reads: set[str] | None = set()  # the names looked up, while nothing else is asked
        self.permissions_used: set[Permission] = set()
        self.exceptions = ExceptionClasses(self)
        self._permissions = permissions
        self._proxies = Proxies(self)
        self._printed = ""

    def permits(self, permission: Permission) -> bool:
        self.permissions_used.add(permission)
        return self._permissions is None or permission in self._permissions

    def look_up(self, name: str) -> Any:
        if self.reads is not None:
            self.reads.add(name)
        return self._recorded(CallRecord(name), lambda: self.request(name, "name", name)).value

    def apply(self, label: str, function: Any, *arguments: object, record: bool = True) -> Any:
        def invoke() -> Any:
            return self._invoke(label, function, arguments, {})

        return self._recorded(CallRecord(label), invoke).value if record else invoke()

    def call(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        return self.record_call(function, arguments, keywords, echo=False).value

    def record_call(
        self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any], *, echo: bool
    ) -> CallRecord:
        """With `echo`, the arguments are sent back too, to see whether the call changed them."""
        link = link_of(function)
        known = link.ref.parameters[: len(arguments)] if link else ()
        unnamed = range(len(known), len(arguments))  # as for a built-in, or `*values`
        names = [*known, *(f"input {n + 1}" for n in unnamed)]
        sent = [*zip(names, arguments, strict=True), *keywords.items()]
        listed = ", ".join([*known, *["..."] * len(unnamed), *(f"{k}={k}" for k in keywords)])
        callee = link.label if link else function.__name__
        label = f"{callee}({listed})"
        record = CallRecord(label, inputs=dict(sent), is_call=True)
        record.callee = last if (last := callee.rpartition(".")[2]).isidentifier() else callee

        def invoke() -> Any:
            if not echo:
                return self._invoke(label, function, arguments, keywords)
            value, after = self._invoke(label, function, arguments, keywords, True)
            pairs = zip(sent, after, strict=True)
            record.changed = tuple(name for (name, old), new in pairs if _differs(old, new))
            return value

        return self._recorded(record, invoke)

    def request(self, label: str, *request: object) -> Any:
        """Send an operation and its arguments. Return its value, or raise what it raised."""
        if not self.is_open:
            raise TypeError(f"`{label}` belongs to a test that has ended")
        try:
            content = pickling.dumps(request, self)
        except Exception as error:
            raise TypeError(f"an argument of `{label}` cannot be sent: {error}") from error
        try:
            reply = self._exchange(content, label, lambda ref: self._wrap(ref, label))
        except Exception as error:
            self.fault = error
            raise
        self._printed = reply.printed
        match reply.outcome:
            case "missing" if request[0] == "name":
                raise MissingName(label, is_stub=reply.value is True)
            case "missing":
                raise Stopped(label, GARBLED)
            case "raised":
                self._raise(reply.value, label)
            case "large":
                why = f"is too large to check: {printable(str(reply.value))}"
                raise Stopped(label, why, quotes_notebook=True)
        return reply.value

    def _invoke(self, label: str, function: Any, *call: Any) -> Any:
        self.reads = None
        return self.request(label, "call", function, *call)

    def _recorded(self, record: CallRecord, get_value: Callable[[], object]) -> CallRecord:
        record.number = self.records[-1].number + 1 if self.records else 0
        self.records.append(record)
        self._printed = ""
        try:
            record.value = get_value()
        finally:
            record.printed = self._printed
        return record

    def _wrap(self, ref: ObjectRef, label: str) -> object:
        lineage = ref.lineage.split()
        if ref.key == ref.class_key and "builtins:Exception" in lineage:
            return self.exceptions.get(lineage)
        return self._proxies.get(ref, label)

    def _exchange(self, request: bytes, label: str, wrap: Wrap) -> Reply:
        raise NotImplementedError

    def _raise(self, raised: Raised, label: str) -> NoReturn:
        raise self.exceptions.error(raised)


@dataclass(frozen=True)
class Target:
    """The submission's side of one attempt at a test."""

    notebook: Notebook
    connect: Callable[[], Connection]  # to the notebook as it stands at the test's question
    quota: Quota
    permissions: Set[Permission] | None
    opening: tuple[tuple[object, ...], ...] = ()  # requests to send before the test's first
    is_solution: bool = False  # whether the solution is in the student's place


class SubmissionClient(NotebookClient):
    def __init__(self, target: Target, *opening: tuple[object, ...]) -> None:
        """The `opening` requests are sent as soon as there is a connection."""
        super().__init__(target.permissions)
        self.connection: Connection | None = None
        self.has_asked = False
        self.forbidden: tuple[str, ...] = ()  # the functions that it may not call
        self.quota = target.quota
        self.notes: list[tuple[str, str]] = []
        self.undefined: set[str] = set()
        self.stopped: Stopped | None = None  # stands even if the test swallows it
        self.answers: list[bytes] = []  # of the solution: the fingerprint of each record's value
        self.on_call: Callable[[CallRecord], None] = lambda _: None
        self._target, self._opening = target, (*target.opening, *opening)

    def fetch(self, shape: TypeAdapter[T], label: str, *request: object) -> T:
        """Make a request whose value must have a given shape."""
        try:
            return replies.checked(shape, self.request(label, *request))
        except Malformed:
            raise self.stop(Stopped(label, GARBLED)) from None

    def stop(self, stopped: Stopped) -> Stopped:
        self.stopped = self.stopped or stopped
        return self.stopped

    def _recorded(self, record: CallRecord, get_value: Callable[[], object]) -> CallRecord:
        self.on_call(record)
        try:
            return super()._recorded(record, get_value)
        finally:
            if self._target.is_solution:
                self.answers.append(fingerprint(record.value, link_of))

    def _exchange(self, request: bytes, label: str, wrap: Wrap) -> Reply:
        self.has_asked = True
        if self.stopped:
            raise self.stopped
        try:
            reply = (self.connection or self._connect()).send(request, wrap)
        except Died as death:
            raise self.stop(Stopped(label, str(death), fatal=True)) from None
        sys.stdout.write(printable(reply.printed, sys.maxsize))  # where `capsys` looks
        if reply.outcome == "missing":
            self.undefined.add(label)
        elif reply.outcome == "raised" and reply.value.undefined:
            self.undefined.add(reply.value.undefined)
        for kind, subject in reply.notes:
            if kind == "stub":
                self.undefined.add(subject)
            elif kind == "forbidden":
                why = f"uses `{printable(subject, 100)}`, which this question forbids"
                raise self.stop(Stopped(label, why, quotes_notebook=subject not in self.forbidden))
            elif len(self.notes) < replies.MAX_KEPT:
                self.notes.append((kind, subject))
        return reply

    def _connect(self) -> Connection:
        self.connection = connection = self._target.connect()
        self.quota = connection.process.allow(self.quota.seconds, self.quota.memory)
        for request in self._opening:
            connection.ask(*request)
        return connection

    def _raise(self, raised: Raised, label: str) -> NoReturn:
        error = self.exceptions.error(raised)
        if raised.known_type() is None:  # such as SystemExit, which no test should catch
            raise Stopped(label, f"raised {raised.name}", quotes_notebook=True) from error
        for frame in raised.problem(self._target.notebook).frames:
            error.add_note(f"cell {frame.cell}, line {frame.line}: {frame.code}")
        raise error


class ReferenceClient(NotebookClient):
    """Answers from `memory` for as long as the test asks what it asked during calibration.

    Only calibration may `learn`, so nothing passes from one student to another.
    """

    def __init__(
        self,
        connect: Callable[[], Connection],
        question: str,
        memory: dict[bytes, Message],
        *,
        learn: bool,
    ) -> None:
        super().__init__()
        self._connect, self._memory, self._learn = connect, memory, learn
        self._history = hashlib.sha256(question.encode())
        self._unsent = [pickling.dumps(("begin", {}, 0), self)]

    def _exchange(self, request: bytes, label: str, wrap: Wrap) -> Reply:
        self._history.update(request)
        self._unsent.append(request)
        received = self._memory.get(key := self._history.digest())
        if received is None:
            connection = self._connect()
            process = connection.process
            process.allow(process.limits.seconds if self._learn else _NOVEL_SECONDS)
            try:
                received = [connection.exchange(each) for each in self._unsent][-1]
            except Died as death:
                raise GraderError(f"The reference's `{label}` {death}.") from None
            self._unsent.clear()
            if self._learn:
                self._memory[key] = received
        reply = replies.parse(Message(received.tree, received.blob.copy()), wrap)
        if reply.outcome == "memory":
            raise GraderError(f"The reference's `{label}` ran out of memory.")
        return reply


def _differs(before: object, after: object) -> bool:
    """Compare an argument with its echo, after putting it through the same encoding."""
    if link_of(before) or link_of(after):
        return False  # not data, so there is nothing to compare
    tree, buffers = encode(before, lambda value: ObjectRef(0, type(value).__name__), link_of)
    return not is_identical(after, decode(Message(tree, bytearray().join(buffers))))
