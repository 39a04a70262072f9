"""`assert_choice`: a multiple-choice answer, however it is typed."""

import re
from typing import Any

from autograder.judge.objects.errors import Unmet
from autograder.judge.objects.show import show_inline

__tracebackhide__ = True


def assert_choice(actual: Any, expected: Any) -> None:
    """Fail unless the same options are chosen. The feedback never says which are right.

    Case, spaces and brackets do not matter, and several options may come in any order: as a list,
    a set, or text such as "a, c".
    """
    chosen, key = _options(actual), _options(expected)
    if chosen is None:
        raise Unmet('Give your choice as text, like "A", or several as a list.')
    if chosen != key:
        raise Unmet(f"You chose {show_inline(actual)}, which is not the right answer.")


def _options(answer: Any) -> frozenset[str] | None:
    items = answer if isinstance(answer, list | tuple | set | frozenset) else [answer]
    if not all(isinstance(item, str | int) for item in items):
        return None
    parts = (part for item in items for part in re.split(r"[,;]", str(item).casefold()))
    return frozenset(filter(None, (" ".join(part.split()).strip("()[]. ") for part in parts)))
