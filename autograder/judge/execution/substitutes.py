"""The solution's answers, for a student's notebook to use in place of its own wrong ones."""

import contextlib
import pickle
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from autograder.judge.execution.connection import Connection, Substitutes
from autograder.sandbox.process import Died
from autograder.sandbox.protocol.message import Malformed, ObjectRef


@contextlib.contextmanager
def substitutes(
    reference: Callable[[str], Connection], names: Mapping[str, str], seconds: float
) -> Iterator[Substitutes]:
    """Provide these names as the solution has them, each at the question that it maps to.

    A variable or a class is copied. A function runs in a fork of the solution.
    """
    connections: dict[str, Connection] = {}

    def call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
        """Return the value, or an exception for the student's side to raise, without its text."""
        try:
            if name not in connections:
                connections[name] = reference(names[name]).fork()
            connections[name].process.allow(seconds)
            request = pickle.dumps(("call named", name, arguments, keywords))
            reply = connections[name].send(request, _refuse)
        except (Died, pickle.PicklingError):
            return TypeError(f"the solution's {name} cannot be used for this call")
        if reply.outcome == "raised":
            kind = reply.value.known_type()
            return (kind if kind in (ValueError, TypeError) else RuntimeError)(f"in {name}")
        return reply.value

    functions, values = set(), {}
    for name, question in names.items():
        solution = reference(question)
        solution.process.allow(seconds)
        reply = solution.ask("export", name)
        if reply.outcome == "value" and reply.value is None:
            functions.add(name)
        elif reply.outcome == "value":  # what cannot be pickled has no substitute
            values[name] = reply.value, question
    try:
        yield Substitutes(frozenset(functions), values, call, used=set(values))
    finally:
        for connection in connections.values():
            connection.channel.close()


def _refuse(ref: ObjectRef) -> object:
    raise Malformed("only data can go back to the student")
