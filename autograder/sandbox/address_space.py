"""Lays out the warm parent's memory so that it is quick to fork and to throw away.

The kernel does both mapping by mapping and page by page. Nothing here changes what memory holds,
and a kernel that refuses any of it costs only time.
"""

import ctypes
import mmap
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

_HUGE_PAGE = 2 << 20
_MADV_COLLAPSE = 25  # Linux 6.1

_ARENA, _ARENAS = 1 << 20, 88  # about what the usual libraries fill
_OBJECT = 480  # nearly the largest that goes in an arena

_libc = ctypes.CDLL(None)
_pins: list[bytes] = []


class _Mapping(NamedTuple):
    start: int
    end: int
    access: str
    name: str


def reserve_arenas() -> None:
    """Allocate Python's memory arenas side by side, so that they can fill huge pages.

    Call it before the imports, which would scatter the arenas among the compiled modules. One
    object is kept in each, or it would be freed.
    """
    size = _OBJECT - sys.getsizeof(b"")
    filler = [b""] * (_ARENAS * _ARENA // _OBJECT)  # a list that grew would come between them
    for index in range(len(filler)):
        filler[index] = bytes(size)
    _pins.extend(filler[:: _ARENA // _OBJECT // 2])


def compact() -> None:
    if sys.platform == "linux":
        _join_segments()
        _use_huge_pages()


def _join_segments() -> None:
    """Merge each compiled module's five mappings into two, by loosening the read-only ones.

    They are read-only to hinder code from being injected, which a notebook has no need to do.
    """
    for mapping, following in pairwise(_mappings()):
        if mapping.access == "r--p" and ".so" in Path(mapping.name).suffixes:
            is_data = (following.name, following.access) == (mapping.name, "rw-p")
            access = mmap.PROT_READ | (mmap.PROT_WRITE if is_data else mmap.PROT_EXEC)
            size = mapping.end - mapping.start
            _libc.mprotect(ctypes.c_void_p(mapping.start), ctypes.c_size_t(size), access)


def _use_huge_pages() -> None:
    for start, end, access, name in _mappings():
        if access == "rw-p" and name in ("", "[heap]"):
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                _libc.madvise(ctypes.c_void_p(page), ctypes.c_size_t(_HUGE_PAGE), _MADV_COLLAPSE)


def _mappings() -> Iterator[_Mapping]:
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        addresses, access, _, _, _, *name = line.split(maxsplit=5)
        start, end = (int(address, 16) for address in addresses.split("-"))
        yield _Mapping(start, end, access, "".join(name))
