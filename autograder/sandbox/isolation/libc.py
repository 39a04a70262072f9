"""Calls into the C library that `os` lacks."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)
_CAPABILITY_VERSION = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2


def call(function: str, *arguments: int | bytes | ctypes.Array[ctypes.c_uint32] | None) -> int:
    """Call it, and raise `OSError` if it fails. Numbers are passed at the width of a pointer."""
    widened = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = getattr(_LIBC, function)(*widened)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def drop_capabilities(*, keep_reading: bool) -> None:
    """Give up root's powers, but for that to read other users' files if `keep_reading`."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    held = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, twice
    call("capget", header, held)
    kept = held[1] & _CAP_DAC_READ_SEARCH if keep_reading else 0
    call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))
