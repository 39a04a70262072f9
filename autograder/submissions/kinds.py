"""What a file is, by how it begins. Browsers, mail and people change what files are called."""

import re
import zlib
from enum import Enum, auto
from pathlib import PurePosixPath

HEAD_BYTES = 4096  # that are enough to tell
GZIP = b"\x1f\x8b"

_NOTEBOOK = re.compile(
    rb'[\x80-\xff]*\s*\{\s*"(?:.*?")??(?:nbformat"\s*:|cell_type"\s*:|cells"\s*:\s*\[\s*\{\s*"attachments")',
    re.DOTALL,
)
_SCRIPT = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:# ?%%|#!|# -\*- coding|import \w|from [\w.]+ import)"
)
_TAR_MAGIC = slice(257, 262)
_PACKING = re.compile(r"\.(?:ipynb|py|tar|zip)$", re.IGNORECASE)


class Kind(Enum):
    NOTEBOOK = auto()
    SCRIPT = auto()
    ZIP = auto()
    TAR = auto()  # compressed or not, or else one compressed notebook
    OTHER = auto()


ARCHIVES = Kind.ZIP, Kind.TAR

_BY_SUFFIX = {
    ".ipynb": Kind.NOTEBOOK,
    ".py": Kind.SCRIPT,
    ".zip": Kind.ZIP,
    ".tar": Kind.TAR,
    ".tgz": Kind.TAR,
}
# Formats that happen to be zips, and are nobody's way to pack a notebook.
_ZIPPED_DOCUMENTS = {
    *(".docx", ".key", ".numbers", ".odp", ".ods", ".odt", ".pages", ".pptx", ".xlsm", ".xlsx"),
    *(".keras", ".npz", ".pt", ".pth"),
}


def kind_of(name: str, content: bytes) -> Kind:
    """Go by the content. Where that tells nothing, as in a damaged file, go by the suffix."""
    head, suffix = content[:HEAD_BYTES], PurePosixPath(name).suffix.lower()
    if _is_notebook(head):
        return Kind.NOTEBOOK
    if head.startswith(b"PK\x03\x04") and suffix not in _ZIPPED_DOCUMENTS:
        return Kind.ZIP
    if is_tar(inner := _decompressed(head)) or _is_notebook(inner):
        return Kind.TAR
    if name.lower().endswith((".ipynb", ".py.txt")) and _SCRIPT.match(head):
        return Kind.SCRIPT
    return _BY_SUFFIX.get(suffix, Kind.OTHER)


def is_tar(content: bytes) -> bool:
    return content[_TAR_MAGIC] == b"ustar"


def stem(path: PurePosixPath) -> str:
    """Return ana for ana.ipynb, ana.ipynb.txt and ana.tar.gz."""
    return _PACKING.sub("", path.stem) or path.stem


def _is_notebook(head: bytes) -> bool:
    return bool(_NOTEBOOK.match(head.replace(b"\0", b"")))  # UTF-16 has the zeros


def _decompressed(head: bytes) -> bytes:
    try:
        return zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
    except zlib.error:
        return head
