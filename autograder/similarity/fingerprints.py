"""Hashes each short run of code or words in a cell, so that two cells can be compared by sets.

Code is read with a regular expression, since a cell need not be valid Python to be a copy.
"""

import builtins
import keyword
import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

_CODE_TOKEN = re.compile(
    r"""(?P<comment>\#.*)
    | (?P<docstring>\"\"\"[\s\S]*?(?:\"\"\"|\Z) | '''[\s\S]*?(?:'''|\Z))
    | [rbfuRBFU]{0,2}(?P<string>"(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'?)
    | (?P<name>[^\W\d]\w*) (?=(?P<equals>[ ]*=(?!=))?)
    | \.?\d[\w.]* | [^\s\\] | \n""",
    re.VERBOSE,
)
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese have no spaces
_EMBEDDED_IMAGE = re.compile(r"(?<=;base64,)[\w+/=]+")
_RESERVED = frozenset([*keyword.kwlist, *dir(builtins)])
_BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_VARIABLE = "_"


class Kind(StrEnum):
    CODE = "code"
    PROSE = "prose"  # Markdown, comments and docstrings
    WRONG_VALUES = "wrong values"


_RUN = {Kind.CODE: 6, Kind.PROSE: 4}  # tokens, and words


class Fingerprint(NamedTuple):
    """Its hash means the same only within one process."""

    kind: Kind
    hash: int
    start: int  # in the cell's source
    end: int


_Token = tuple[str, int, int]  # its text, start and end; a plain tuple, since there are millions


def hashes(source: str, *, is_code: bool) -> list[tuple[Kind, int]]:
    """Return the fingerprints without their places, which is quicker."""
    sequences = _sequences(source, is_code)
    return [(kind, each) for kind, tokens in sequences for each in _run_hashes(kind, tokens)]


def fingerprints(source: str, *, is_code: bool) -> list[Fingerprint]:
    found: list[Fingerprint] = []
    for kind, tokens in _sequences(source, is_code):
        ends = tokens[_RUN[kind] - 1 :]
        runs = zip(_run_hashes(kind, tokens), tokens, ends, strict=False)
        found += (Fingerprint(kind, each, start, end) for each, (_, start, _), (_, _, end) in runs)
    return found


def _sequences(source: str, is_code: bool) -> list[tuple[Kind, list[_Token]]]:
    """Return the stretches of a cell within which a run must lie."""
    if not is_code:
        without_images = _EMBEDDED_IMAGE.sub(lambda found: " " * len(found[0]), source)
        return [(Kind.PROSE, _words(without_images, 0, len(source)))]
    statements, comments = _read_code(source)
    code = [(Kind.CODE, each) for each in statements if each[0][0] not in ("import", "from")]
    return code + [(Kind.PROSE, each) for each in comments]


def _read_code(source: str) -> tuple[list[list[_Token]], list[list[_Token]]]:
    """Return the tokens of each statement, and the words of each comment or docstring.

    No run crosses from one statement to the next, so their order does not matter. A variable loses
    its name; an attribute, a keyword argument and a class keep theirs.
    """
    statements: list[list[_Token]] = [[]]
    comments, depth, previous = [], 0, ""
    for found in _CODE_TOKEN.finditer(source):
        text = found[0]
        if found["comment"] or found["docstring"]:
            comments.append(_words(source, *found.span()))
            continue
        if text in ("\n", ";"):
            if not depth:
                statements.append([])
            continue
        if found["string"]:
            text = '"' + found["string"].strip("\"'")
        elif found["name"]:
            is_argument = depth and found["equals"]
            is_class = text[0].isupper() and source.startswith("(", found.end())
            if not (text in _RESERVED or previous == "." or is_argument or is_class):
                text = _VARIABLE
        depth, previous = max(depth + _BRACKETS.get(text, 0), 0), text
        statements[-1].append((text, *found.span()))
    return list(filter(None, statements)), comments


def _words(source: str, start: int, end: int) -> list[_Token]:
    return [(word[0].casefold(), *word.span()) for word in _WORD.finditer(source, start, end)]


def _run_hashes(kind: Kind, tokens: list[_Token]) -> Iterator[int]:
    texts = [text for text, _, _ in tokens]
    return map(hash, zip(*(texts[n:] for n in range(_RUN[kind])), strict=False))
