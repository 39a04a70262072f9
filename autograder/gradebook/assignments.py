"""What the gradebook knows of each assignment: its policy, and each version of its tests."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from autograder.gradebook.database import Database, among
from autograder.gradebook.policy import Policy
from autograder.results import PointScheme

_SCHEME = TypeAdapter(PointScheme)


@dataclass(frozen=True)
class Version:
    """An assignment's tests, as they were proved with one set of packages."""

    id: int
    assignment_hash: str
    environment: str
    scheme: PointScheme

    @property
    def has_known_tests(self) -> bool:
        """False for one from a gradebook of version 2 or earlier."""
        return not self.assignment_hash.startswith("old ")

    def has_same_points(self, other: "Version") -> bool:
        return self._points == other._points

    def has_same_tests(self, other: "Version") -> bool:
        """Whether results of both belong in one class. The packages may differ."""
        return self.assignment_hash == other.assignment_hash and self.has_same_points(other)

    @functools.cached_property
    def _points(self) -> object:
        scheme = self.scheme
        tested = {question: scheme.maximum(question) for question in scheme.questions}
        manual = {each.question: each.points for each in scheme.manual}
        return tested, manual, scheme.out_of, scheme.out_of_when_marked


class Assignments:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._parse_scheme = functools.lru_cache(100)(_SCHEME.validate_json)
        self._parse_policy = functools.lru_cache(100)(Policy.model_validate_json)

    def names(self) -> set[str]:
        return {name for (name,) in self._db.run("SELECT name FROM assignments")}

    def policy(self, name: str) -> Policy | None:
        text = self._get(name, "policy")
        return self._parse_policy(text) if text else None

    def set_policy(self, name: str, policy: Policy) -> None:
        self._set(name, "policy", policy.model_dump_json())

    def caught_up_with(self, name: str) -> str | None:
        state: str | None = self._get(name, "caught_up_with")
        return state

    def set_caught_up_with(self, name: str, state: str) -> None:
        self._set(name, "caught_up_with", state)

    def lateness_revision(self, names: Sequence[str]) -> int:
        """Return the last revision that changed anybody's days late in these assignments."""
        return max((self._get(name, "lateness_revision") or 0 for name in names), default=0)

    def set_lateness_revision(self, name: str, revision: int) -> None:
        self._set(name, "lateness_revision", revision)

    def days_late(self, names: Sequence[str]) -> list[tuple[int, int]]:
        """Return each grade's identity and days late, for the late ones in these assignments."""
        query = f"""SELECT identity, days_late FROM current_grades
            WHERE {among("assignment", 1)} AND days_late"""
        return self._db.run(query, [json.dumps(list(names))]) if names else []

    def shared_files(self, name: str) -> dict[str, bool]:
        """Return what staff have said about whether students have each file of an otter zip."""
        return dict(json.loads(self._get(name, "shared_files") or "{}"))

    def set_shared_files(self, name: str, files: dict[str, bool]) -> None:
        self._set(name, "shared_files", json.dumps(files))

    def versions(self, name: str) -> dict[int, Version]:
        query = "SELECT id, assignment_hash, environment, scheme FROM versions WHERE assignment = ?"
        return {
            number: Version(number, tests, environment, self._parse_scheme(scheme))
            for number, tests, environment, scheme in self._db.run(query, [name])
        }

    def current_version(self, name: str) -> Version | None:
        with self._db.snapshot():
            return self.versions(name).get(self._get(name, "version"))

    def set_current_version(self, name: str, version: Version) -> None:
        self._set(name, "version", version.id)

    def add_version(self, name: str, tests: str, environment: str, scheme: PointScheme) -> Version:
        number = self._db.insert(
            "versions",
            assignment=name,
            assignment_hash=tests,
            environment=environment,
            scheme=_SCHEME.dump_json(scheme).decode(),
        )
        return Version(number, tests, environment, scheme)

    def replace_hash(self, name: str, old: str, new: str) -> None:
        self._db.run(
            "UPDATE versions SET assignment_hash = ? WHERE (assignment, assignment_hash) = (?, ?)",
            [new, name, old],
        )

    def _get(self, name: str, column: str) -> Any:
        return self._db.value(f"SELECT {column} FROM assignments WHERE name = ?", [name])

    def _set(self, name: str, column: str, value: object) -> None:
        self._db.run(
            f"""INSERT INTO assignments (name, {column}) VALUES (?, ?)
            ON CONFLICT DO UPDATE SET {column} = excluded.{column}""",
            [name, value],
        )
