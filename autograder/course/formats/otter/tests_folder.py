"""Picks otter's test files out of a folder, and names their questions."""

import re
from collections.abc import Iterable


def select_tests(files: dict[str, bytes]) -> dict[str, bytes]:
    """Keep the Python files at the top of a `tests` folder."""
    return {n: content for n, content in files.items() if re.fullmatch(r"(?!__)[^/]+\.py", n)}


def question_names(tests: Iterable[str]) -> frozenset[str]:
    return frozenset(name.removesuffix(".py") for name in tests)
