"""Hashes each short run of code or words in a cell, so that two cells can be compared by sets.

Code is read with a regular expression, since a cell need not be valid Python to be a copy.
"""

import builtins
import keyword
import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

_CODE_RUN, _PROSE_RUN = 6, 4  # tokens, and words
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


class Fingerprint(NamedTuple):
    """Its hash means the same only within one process."""

    kind: Kind
    hash: int
    start: int  # in the cell's source
    end: int


class _Token(NamedTuple):
    text: str
    start: int
    end: int


def fingerprints(source: str, *, is_code: bool) -> list[Fingerprint]:
    if not is_code:
        without_images = _EMBEDDED_IMAGE.sub(lambda found: " " * len(found[0]), source)
        return list(_runs(Kind.PROSE, _words(without_images, 0, len(source)), _PROSE_RUN))
    statements, comments = _read_code(source)
    found = [run for words in comments for run in _runs(Kind.PROSE, words, _PROSE_RUN)]
    for statement in statements:
        if statement[0].text not in ("import", "from"):
            found += _runs(Kind.CODE, statement, _CODE_RUN)
    return found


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
        statements[-1].append(_Token(text, *found.span()))
    return list(filter(None, statements)), comments


def _words(source: str, start: int, end: int) -> list[_Token]:
    return [_Token(word[0].casefold(), *word.span()) for word in _WORD.finditer(source, start, end)]


def _runs(kind: Kind, tokens: list[_Token], length: int) -> Iterator[Fingerprint]:
    texts = tuple(token.text for token in tokens)
    for first in range(len(tokens) - length + 1):
        run = texts[first : first + length]
        yield Fingerprint(
            kind, hash((kind, run)), tokens[first].start, tokens[first + length - 1].end
        )
