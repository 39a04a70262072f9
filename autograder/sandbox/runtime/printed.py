"""Standard output, of which only the beginning is kept."""

import contextlib
import io
from typing import Any

_MAX_PRINTED = 1 << 20


class Printed(io.TextIOWrapper):
    class _Head(io.BytesIO):
        def write(self, content: Any) -> int:
            if self.tell() < _MAX_PRINTED:
                super().write(content[:_MAX_PRINTED])
            return len(content)

        def close(self) -> None:
            pass

    def __init__(self) -> None:
        self._head = self._Head()
        super().__init__(self._head, "utf-8", "backslashreplace")

    def close(self) -> None:
        """A notebook's output outlives `sys.stdout.close()`."""

    def fileno(self) -> int:
        """For `faulthandler` and `subprocess`. What is written to it is not kept."""
        return 1

    def take(self) -> str:
        with contextlib.suppress(ValueError):  # detached
            self.flush()
        text = self._head.getvalue().decode(errors="replace")
        self._head.seek(0)
        self._head.truncate()
        return text
