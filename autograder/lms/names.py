"""Comparing names and ids that different systems, or people, have typed."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")


def squash(text: str) -> str:
    """Without case, accents, spaces or punctuation."""
    return "".join(_words(text))


def spellings(name: str) -> set[str]:
    """Squashed, with the family name first or last."""
    words = _words(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def without_zeros(identifier: str) -> str:
    """A spreadsheet drops the zeros in front of a number."""
    return identifier.lstrip("0") if identifier.isdigit() else identifier


def _words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold())
