"""Cells as their author saw them: with saved outputs, and with images pasted into the text."""

import contextlib
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote

from markupsafe import Markup, escape

from autograder import notebook
from autograder.notebook import Cell
from autograder.reports import markup
from autograder.results import printable

_IMAGES = "image/png", "image/jpeg", "image/gif", "image/svg+xml"
_OLD_NAMES = {"png": "image/png", "jpeg": "image/jpeg", "html": "text/html", "text": "text/plain"}
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_MAX_OUTPUTS = 30  # for each cell
_MAX_HTML = 100_000
_SECONDS = 3  # of CPU time


@dataclass(frozen=True)
class Output:
    kind: Literal["text", "html", "image"]
    content: str  # for an image, its address


@dataclass(frozen=True)
class Shown:
    source: Markup
    outputs: list[Output]


class Saved:
    """One notebook's. Once it has had its share of time, the rest is shown as plain text."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._deadline = time.thread_time() + _SECONDS

    def show(self, cell: Cell) -> Shown:
        if time.thread_time() > self._deadline:
            return Shown(escape(printable(cell.source, markup.MAX_TEXT)), [])
        outputs, pasted = list[Output](), {}
        with contextlib.suppress(AttributeError, LookupError, TypeError):  # against the format
            raw = self._cells[cell.number - 1]
            for each in raw.get("outputs", [])[:_MAX_OUTPUTS]:
                outputs += _shown(each) if time.thread_time() < self._deadline else ()
            attachments = (raw.get("attachments") or {}).items()
            pasted = {quote(name): url for name, data in attachments for url in _images(data)}
        if cell.kind == "markdown":
            return Shown(markup.markdown(cell.source, pasted), outputs)
        return Shown(markup.coloured(cell.source), outputs)

    @cached_property
    def _cells(self) -> Any:
        with contextlib.suppress(notebook.NotANotebook):  # a script
            return notebook.raw_cells(notebook.json_document(self._content))
        return []


def _shown(output: Any) -> Iterator[Output]:
    data = output.get("data") or {_OLD_NAMES.get(key, key): output[key] for key in output}
    if "evalue" in output:
        data = {"text/plain": f"{output.get('ename')}: {output['evalue']}"}
    html = printable("".join(data.get("text/html", "")), _MAX_HTML)
    text = "".join(data.get("text/plain", ""))
    if address := next(_images(data), None):
        yield Output("image", address)
    elif written := "".join(data.get("text/markdown") or data.get("text/latex") or ""):
        yield Output("html", markup.markdown(written))
    elif html and (cleaned := markup.clean(html)).striptags():
        yield Output("html", cleaned)
    elif text.strip():
        yield Output("text", printable(_COLOURS.sub("", text).replace("\r", ""), markup.MAX_TEXT))
    elif html or any(kind.startswith("application/") for kind in data):
        yield Output("text", "(An interactive output, which is not shown here.)")


def _images(data: Any) -> Iterator[str]:
    return (markup.image_address(kind, "".join(data[kind])) for kind in _IMAGES if kind in data)
