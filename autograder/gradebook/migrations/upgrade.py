"""Runs each script that a gradebook has yet to meet."""

from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.database import Database
from autograder.gradebook.migrations.version_3 import copy_version_2

VERSION = 4
_VERSION_2_TABLES = (
    *("origins", "files", "results", "rubrics", "uploads", "attempts"),
    *("decisions", "accounts"),
)


def is_current(db: Database) -> bool:
    return bool(db.value("PRAGMA user_version") == VERSION)


def upgrade(db: Database) -> bool:
    """Return whether people have yet to be worked out. Call it inside a transaction."""
    version = db.value("PRAGMA user_version")
    if version > VERSION:
        raise UserError(f"{db.path} was written by a newer autograder. Upgrade this one.")
    if version < 1:
        _run_script(db, 1)
    if version < 2:
        _run_script(db, 2)
    if version < 3:
        _to_version_3(db)
    if version < 4:
        _run_script(db, 4)
    db.run(f"PRAGMA user_version = {VERSION}")
    return bool(version < 3)


def _to_version_3(db: Database) -> None:
    for table in _VERSION_2_TABLES:
        db.run(f"ALTER TABLE {table} RENAME TO old_{table}")
    _run_script(db, 3)
    copy_version_2(db)
    for table in _VERSION_2_TABLES:
        db.run(f"DROP TABLE old_{table}")


def _run_script(db: Database, version: int) -> None:
    """`executescript` would commit, so each statement is run by itself."""
    script = Path(__file__).with_name(f"version_{version}.sql").read_text(encoding="utf-8")
    for statement in script.split(";\n"):
        db.run(statement)
