"""What every means of confinement is given, and what it says when it will not do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Layout:
    secrets: list[Path]
    root: Path  # holds `shared` and every scratch folder
    shared: Path  # which every notebook can read


class Unavailable(Exception):
    """A means of confinement does not work here. The message says why, and what would help."""
