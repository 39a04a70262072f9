"""Tells the wrong file from poor work, before it can take the place of a good attempt."""

import re
from collections import Counter
from collections.abc import Sequence

from autograder.notebook import Notebook
from autograder.signature import AssignmentSignature

_PLACEHOLDER = re.compile(r"\.\.\.|^pass$|NotImplementedError")
_DEFINED = re.compile(r"^(?:def|class) +(\w+)|^([\w, ]+?) *[-+*/]?=(?!=)|\bimport +([\w, *]+)")
_FEW_NAMES = 0.25  # of an assignment's names; a filled-in handout has nearly all
_MANY_CELLS = 5
_MIN_SHARED_LINES = 20
_FEW_SHARED_LINES = 0.2


def common_lines(notebooks: Sequence[Notebook]) -> set[str]:
    """Return the lines that most of a class has, which are in effect its handout."""
    counts = Counter(line for each in notebooks for line in _all_lines(each))
    return {line for line, count in counts.items() if count > max(1, len(notebooks) / 2)}


def is_other_work(notebook: Notebook, signature: AssignmentSignature, handout: set[str]) -> bool:
    """Whether a notebook looks like work on something else. `handout` are `common_lines`.

    This is a guess, fit to judge a whole batch by and never one student.
    """
    words = set(re.findall(r"\w+", "\n".join(notebook.sources)))
    share = len(signature.answers & words) / len(signature.answers) if signature.answers else 1
    if signature.layout:
        given = _all_lines(signature.layout.handout)
        lines = _all_lines(notebook)
        is_unlike = len(lines & given) < _FEW_SHARED_LINES * min(len(given), len(lines))
        return is_unlike and share < _FEW_NAMES
    if len(notebook.code) < _MANY_CELLS:
        return not share and bool(signature.handout)
    lines = _all_lines(notebook)
    if min(len(handout), len(lines)) >= _MIN_SHARED_LINES:
        return len(lines & handout) < _FEW_SHARED_LINES * min(len(handout), len(lines))
    return share < _FEW_NAMES and (bool(signature.handout) or "grader" in words)


def takes_answers_away(new: Notebook, earlier: Notebook, signature: AssignmentSignature) -> bool:
    """Whether `new` answers nothing anew, and lacks answers that `earlier` had.

    That is the untouched handout, with or without a stray cell, or a helper file by itself.
    """
    if not signature.is_answered(earlier):
        return False
    handout = {line for source in signature.handout for line in _code_lines(source)}
    had = {line for source in earlier.sources for line in _code_lines(source)}
    has = {line for source in new.sources for line in _code_lines(source)}
    blanks = {line for line in has - had if line in handout or _PLACEHOLDER.search(line)}
    if not had - has - handout or (not blanks and signature.is_answered(new)):
        return False
    names = signature.answers | _defined(had)
    for lines in map(_code_lines, new.sources):
        fresh = set(lines) - had - blanks
        is_edited = not (had | handout).isdisjoint(lines) or not blanks.isdisjoint(lines)
        if fresh and (is_edited or not (names | {"*"}).isdisjoint(_defined(fresh))):
            return False
    return True


def _all_lines(notebook: Notebook) -> set[str]:
    return {line.strip() for cell in notebook.cells for line in cell.source.splitlines()} - {""}


def _code_lines(source: str) -> list[str]:
    lines = (line.strip() for line in source.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _defined(lines: set[str]) -> set[str]:
    found = (match for line in lines if (match := _DEFINED.search(line[:500])))
    return {name for match in found for name in re.findall(r"[\w*]+", "".join(match.groups("")))}
