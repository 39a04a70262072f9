"""The solution's functions, answering calls from a student's notebook."""

import contextlib
import pickle
from collections.abc import Callable, Iterator
from typing import Any

from autograder.judge.execution.connection import Connection, Substitutes
from autograder.sandbox.process import Died
from autograder.sandbox.protocol.message import Malformed, ObjectRef


@contextlib.contextmanager
def substitutes(
    reference: Callable[[str], Connection], names: frozenset[str], seconds: float
) -> Iterator[Substitutes]:
    """Provide these functions. Each runs in a fork of the solution, at its own question."""
    connections: dict[str, Connection] = {}

    def call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
        """Return the value, or an exception for the student's side to raise, without its text."""
        try:
            if name not in connections:
                connections[name] = reference(name).fork()
            connections[name].process.allow(seconds)
            request = pickle.dumps(("call named", name, arguments, keywords))
            reply = connections[name].send(request, _refuse)
        except (Died, pickle.PicklingError):
            return TypeError(f"the solution's {name} cannot be used for this call")
        if reply.outcome == "raised":
            kind = reply.value.known_type()
            return (kind if kind in (ValueError, TypeError) else RuntimeError)(f"in {name}")
        return reply.value

    try:
        yield Substitutes(names, call)
    finally:
        for connection in connections.values():
            connection.channel.close()


def _refuse(ref: ObjectRef) -> object:
    raise Malformed("only data can go back to the student")
