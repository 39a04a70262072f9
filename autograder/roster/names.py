"""Compares names and ids that different systems, or people, have typed."""

import functools
import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")


def normalize_name(text: str) -> str:
    """Return the text without case, accents, spaces or punctuation."""
    return "".join(words_in(text))


def spellings(name: str) -> set[str]:
    """Return the normalized name in each order that puts the family name first or last."""
    words = words_in(name)
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def without_zeros(identifier: str) -> str:
    """Return a number as a spreadsheet saves it, with no zeros in front."""
    return identifier.lstrip("0") if identifier.isdigit() else identifier


@functools.lru_cache(50_000)
def words_in(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()))
