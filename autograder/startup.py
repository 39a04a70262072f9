"""What the command and the judge do before their imports."""

import sys


def skip_unused_imports() -> None:
    """Have jsonschema, which nbformat imports, go on as if its checker of IRIs were not installed.

    That checker comes with Jupyter's server, and takes a second to import. nbformat needs none.
    """
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
