"""Puts the warm parent's memory in huge pages, so that it is quick to fork and to throw away.

The kernel does both page by page. Nothing here changes what memory holds or how it may be used,
and a kernel that refuses costs only time.
"""

import ctypes
import sys
from pathlib import Path

_HUGE_PAGE = 2 << 20
_MADV_COLLAPSE = 25  # Linux 6.1

_ARENA, _ARENAS = 1 << 20, 88  # about what the usual libraries fill
_OBJECT = 480  # nearly the largest that goes in an arena

_libc = ctypes.CDLL(None)
_pins: list[bytes] = []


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


def collapse() -> None:
    """Ask for a huge page wherever the heap fills one."""
    if sys.platform != "linux":
        return
    for line in Path("/proc/self/maps").read_text(errors="replace").splitlines():
        addresses, access, _, _, _, *name = line.split(maxsplit=5)
        start, end = (int(address, 16) for address in addresses.split("-"))
        if access == "rw-p" and name in ([], ["[heap]"]):
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                _libc.madvise(ctypes.c_void_p(page), ctypes.c_size_t(_HUGE_PAGE), _MADV_COLLAPSE)
