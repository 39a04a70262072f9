"""A socket to a notebook process or to one of its copies, and the replies that come back on it."""

import pickle
import socket
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pydantic import TypeAdapter

from autograder.judge.execution import replies
from autograder.judge.execution.replies import Reply
from autograder.sandbox.process import GARBLED, Process
from autograder.sandbox.protocol.message import Malformed, Message, ObjectRef

T = TypeVar("T")

_CALL = TypeAdapter(tuple[str, tuple[Any, ...], dict[str, Any]])


@dataclass(frozen=True)
class Substitutes:
    """The solution's answers in place of the notebook's. Of functions, only results cross to it."""

    functions: frozenset[str]
    values: dict[str, tuple[bytes, str]]  # each variable or class, pickled, and its question
    call: Callable[[str, tuple[Any, ...], dict[str, Any]], object]
    used: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Connection:
    process: Process
    channel: socket.socket
    substitutes: Substitutes | None = None

    def exchange(self, request: bytes) -> Message:
        return self.process.exchange(self.channel, request)

    def send(self, request: bytes, wrap: Callable[[ObjectRef], object] = lambda r: r) -> Reply:
        try:
            reply = replies.parse(self.exchange(request), wrap)
            while reply.outcome == "substitute":
                name, arguments, keywords = replies.checked(_CALL, reply.value)
                if not self.substitutes or name not in self.substitutes.functions:
                    raise Malformed("that function has no substitute")
                self.substitutes.used.add(name)
                answer = self.substitutes.call(name, arguments, keywords)
                reply = replies.parse(self.exchange(pickle.dumps(answer)), wrap)
        except Malformed:
            raise self.process.died(GARBLED) from None
        if reply.outcome == "memory":  # what filled the memory is probably still there
            raise self.process.died(self.process.monitor.quota.out_of_memory)
        if reply.outcome == "raised":
            self.process.check_disk()
        return reply

    def ask(self, *request: object) -> Reply:
        return self.send(pickle.dumps(request))

    def fetch(self, shape: TypeAdapter[T], *request: object) -> T:
        try:
            return replies.checked(shape, self.ask(*request).value)
        except Malformed:
            raise self.process.died(GARBLED) from None

    def fork(self) -> "Connection":
        """A copy of this process as it stands, which ends when its channel is closed."""
        return replace(self, channel=self.process.copy(self.channel))
