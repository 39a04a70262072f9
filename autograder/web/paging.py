"""Shows a long list a page at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_SIZE = 100


@dataclass(frozen=True)
class Page:
    rows: Sequence[object]
    number: int
    last: int
    total: int

    @classmethod
    def of(cls, rows: Sequence[object], number: int) -> "Page":
        last = math.ceil(len(rows) / _SIZE) or 1
        number = min(max(number, 1), last)
        return cls(rows[(number - 1) * _SIZE : number * _SIZE], number, last, len(rows))
