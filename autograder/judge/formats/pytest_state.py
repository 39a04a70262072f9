"""What the pytest plugin shares with the judge. It is light to import, as the plugin must be."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from autograder.judge.attempt import TestAttempt


@dataclass(frozen=True)
class Running:
    attempt: "TestAttempt"
    seed: int  # for this test and variant


RUNNING: pytest.StashKey[Running] = pytest.StashKey()  # on the config, while a test runs


def test_seed(course_seed: int, test: str, variant: int) -> int:
    """A hash, so that a test that hands `rng` to a student does not give the course's seed away."""
    text = f"{course_seed} {test} {variant}" if variant else f"{course_seed} {test}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest())


def assignment_folder(test: Path) -> Path | None:
    return next((p for p in test.parents if p.parts[-3:-1] == ("tests", "hidden")), None)
