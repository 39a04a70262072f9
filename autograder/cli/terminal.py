"""Printing."""

from collections.abc import Iterable
from pathlib import Path


def say(*paragraphs: Iterable[str]) -> None:
    for group in paragraphs:
        for paragraph in group:
            print(paragraph)


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
