"""The solution's functions, answering calls from a student's notebook."""

import contextlib
import pickle
from collections.abc import Iterator
from typing import Any

from autograder.judge.execution.connection import Connection, Substitutes
from autograder.judge.execution.notebook import NotebookExecution
from autograder.sandbox.process import Died
from autograder.sandbox.protocol.message import Malformed, ObjectRef


@contextlib.contextmanager
def substitutes(
    reference: NotebookExecution, names: frozenset[str], seconds: float
) -> Iterator[Substitutes]:
    """Each is called in a throwaway copy of the solution, at the question of the same name."""
    lines: dict[str, Connection] = {}

    def call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
        """An exception is returned, for the student's side to raise. It never says more."""
        try:
            if name not in lines:
                lines[name] = reference.copy(name).fork()
            lines[name].process.allow(seconds)
            request = pickle.dumps(("call named", name, arguments, keywords))
            reply = lines[name].send(request, _refuse)
        except (Died, pickle.PicklingError):
            return TypeError(f"the solution's {name} cannot be used for this call")
        if reply.outcome == "raised":
            kind = reply.value.known_type()
            return (kind if kind in (ValueError, TypeError) else RuntimeError)(f"in {name}")
        return reply.value

    try:
        yield Substitutes(names, call)
    finally:
        for line in lines.values():
            line.channel.close()


def _refuse(remote: ObjectRef) -> object:
    raise Malformed("only data can go back to the student")
