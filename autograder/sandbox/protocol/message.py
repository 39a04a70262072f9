"""A message: a JSON tree of tagged lists, and one blob that holds the bytes of its arrays."""

import re
import socket
import struct
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

T = TypeVar("T")

MAX_TREE_BYTES = 64 << 20
MAX_BLOB_BYTES = 512 << 20
MAX_TEXT = 128 << 20  # in columns of text, counting a repeated value each time
MAX_VALUES = 5_000_000  # outside numeric arrays
MAX_DEPTH = 100
ALIGNMENT = 16
SEPARATOR = "\0"  # between the values in a column of text

# The only dtypes that cross by name. Objects, records and anything pluggable are left out.
RAW_DTYPE = re.compile(r"[<>|]([biufc]\d{1,2}|[SU][1-9]\d{0,5}|[mM]8(\[[a-zA-Z]{1,2}\])?)")
PANDAS_DTYPE = re.compile(r"str|string|interval|period\[[\w-]{1,12}\]")
# The second group has the names that pandas gave them before 2.2.
FREQUENCY = re.compile(r"\d{0,4}((s|min|h|D|B|W|MS|ME|QS|QE|YS|YE)|([STHMQA]|AS))(-[A-Z]{3})?")

_SIZES = struct.Struct("!QQ")


class Malformed(Exception):
    """The bytes are not a message in this encoding."""


class TooLarge(Malformed):
    """The value is past one of the limits above."""


def expect(kind: type[T] | tuple[type[T], ...], value: object) -> T:
    """Return `value`, or raise `Malformed` if it is not of that kind."""
    if not isinstance(value, kind):
        raise Malformed(f"{type(value).__name__} is out of place")
    return value


def class_name(kind: type) -> str:
    """The name by which a class is recognised in another process."""
    return f"{kind.__module__}:{kind.__qualname__}".replace(" ", "_")


@dataclass(frozen=True)
class ObjectRef:
    """An object that is not data. It stays in its process, which knows it by `key`."""

    key: int
    type_name: str
    parameters: tuple[str, ...] = ()  # if it is a function
    # The rest describes its class or, if it is a class, itself.
    class_key: int = 0
    lineage: str = ""  # each class in the MRO as "module:name", with spaces between
    specials: str = ""  # the special methods that it has, without their underscores


class Message(NamedTuple):
    tree: bytes | bytearray
    blob: bytearray


def send(channel: socket.socket, tree: bytes, buffers: list[memoryview]) -> None:
    channel.sendall(_SIZES.pack(len(tree), sum(map(len, buffers))) + tree)
    for buffer in buffers:
        channel.sendall(buffer)


def receive(channel: socket.socket) -> Message:
    tree_size, blob_size = _SIZES.unpack(read_exactly(channel, _SIZES.size))
    if tree_size > MAX_TREE_BYTES or blob_size > MAX_BLOB_BYTES:
        raise Malformed("the message announces more bytes than a sender may")
    return Message(read_exactly(channel, tree_size), read_exactly(channel, blob_size))


def read_exactly(channel: socket.socket, size: int) -> bytearray:
    content = bytearray(size)
    rest = memoryview(content)
    while rest:
        received = channel.recv_into(rest)
        if not received:
            raise EOFError
        rest = rest[received:]
    return content
