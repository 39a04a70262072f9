"""What hidden pytest tests use: the `student` and `reference` fixtures, and two helpers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from autograder.judge.objects.clients import NotebookClient
from autograder.judge.objects.link import link_of

__tracebackhide__ = True


class Namespace:
    """The `student` or `reference` fixture: its attributes are the notebook's global names."""

    def __init__(self, client: NotebookClient) -> None:
        self.__client__ = client

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__client__.look_up(name)

    def __repr__(self) -> str:
        return "<notebook>"


@dataclass(frozen=True)
class Record:
    value: Any
    printed: str
    changed: tuple[str, ...] = ()  # the names of the arguments that the call modified


def record(function: Any, /, *arguments: object, **keywords: object) -> Record:
    """Call a student's function, and see also what it printed and which arguments it changed."""
    link = link_of(function)
    if not link or not isinstance(link.owner, NotebookClient):
        raise TypeError(f"a function was needed, not {type(function).__name__}")
    call = link.owner.record_call(function, arguments, keywords, echo=True)
    return Record(call.value, call.printed, call.changed)


def run_in(
    notebook: Namespace, function: Callable[..., Any], /, *arguments: object, **keywords: object
) -> Any:
    """Run a test's own function in the process of `student` or `reference`, and return its value.

    Proxies among the arguments are the real objects there. The student's code can read the
    function and its arguments, so it should measure, and leave the comparing to the test.
    """
    if not isinstance(notebook, Namespace):
        raise TypeError("the first argument of `run_in` is `student` or `reference`")
    return notebook.__client__.call(function, arguments, keywords)
