"""The files that were sent, and the results of grading them. Neither is ever removed."""

import functools
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import TypeAdapter

from autograder.gradebook.database import Database, among, id_list, stamp
from autograder.results import Result, Status, printable
from autograder.submissions.selection import Files, digest

RESULT = TypeAdapter(Result)  # to and from a column of JSON
_CACHED_RESULTS = 20_000


@dataclass(frozen=True)
class StoredSubmission:
    id: int
    digest: str
    content_hash: str  # like the digest, but the same for one file under another name
    variant: int  # of the hidden inputs; not 0 if it came after reports were published
    is_queued: bool
    result: int | None  # the one in force, and then what is known of that one
    version: int | None
    cache_key: str | None
    has_failed: bool  # whether the grader did


def digest_of(files: Files, flaw: Result | None) -> str:
    return digest(files | {"": RESULT.dump_json(flaw)} if flaw else files)


class Submissions:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._parse = functools.lru_cache(100)(RESULT.validate_json)  # many have the same one
        self.result = functools.lru_cache(_CACHED_RESULTS)(self._result)
        db.on_rollback.append(self.result.cache_clear)

    def add(self, assignment: str, sender: str, files: Files, flaw: Result | None = None) -> int:
        """Store files unless this sender's are there already. They count once in an attempt."""
        whole = digest_of(files, flaw)
        with self._db.transaction():
            if known := self.find(assignment, sender, whole):
                return known
            hashes = {path: hashlib.sha256(content).hexdigest() for path, content in files.items()}
            submission = self._db.insert(
                "submissions",
                assignment=assignment,
                sender=sender,
                digest=whole,
                content_hash=next(iter(hashes.values())) if len(files) == 1 else whole,
                flaw=RESULT.dump_json(flaw).decode() if flaw else None,
            )
            contents = ((hashes[path], content) for path, content in files.items())
            self._db.run_many("INSERT OR IGNORE INTO contents VALUES (?, ?)", contents)
            paths = ((submission, printable(path), each) for path, each in hashes.items())
            self._db.run_many("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", paths)
            return submission

    def find(self, assignment: str, sender: str, whole: str) -> int | None:
        query = "SELECT id FROM submissions WHERE (assignment, sender, digest) = (?, ?, ?)"
        submission: int | None = self._db.value(query, [assignment, sender, whole])
        return submission

    def use_fresh_inputs(self, submission: int) -> None:
        """Give one that has never been graded a variant of the hidden inputs that is its own."""
        query = "UPDATE submissions SET variant = id WHERE id = ? AND result IS NULL"
        self._db.run(query, [submission])

    def get(self, ids: Iterable[int]) -> dict[int, StoredSubmission]:
        rows = self._db.run(
            f"""SELECT s.id, digest, content_hash, variant, queue.id NOT NULL,
                s.result, version, cache_key, coalesce(status = ?2, 0)
            FROM submissions AS s LEFT JOIN results ON results.id = s.result
            LEFT JOIN queue ON queue.submission = s.id WHERE {among("s.id", 1)}""",
            [id_list(ids), Status.GRADER_ERROR],
        )
        return {row[0]: StoredSubmission(*row) for row in rows}

    def files(self, submission: int) -> Files:
        query = "SELECT path, content FROM files JOIN contents USING (digest) WHERE submission = ?"
        return dict(self._db.run(query, [submission]))

    def flaw(self, submission: int) -> Result | None:
        """Return why it could not be unpacked, if it could not."""
        text = self._db.value("SELECT flaw FROM submissions WHERE id = ?", [submission])
        return self._parse(text) if text else None

    def cached_result(self, submission: int, cache_key: str) -> int | None:
        """Return the newest result for this key, unless the grader failed at it."""
        result: int | None = self._db.value(
            "SELECT max(id) FROM results WHERE (submission, cache_key) = (?, ?) AND status != ?",
            [submission, cache_key, Status.GRADER_ERROR],
        )
        return result

    def add_result(self, submission: int, version: int, cache_key: str, result: Result) -> int:
        return self._db.insert(
            "results",
            submission=submission,
            version=version,
            cache_key=cache_key,
            graded=stamp(),
            status=result.status,
            result=RESULT.dump_json(result).decode(),
        )

    def set_result(self, submission: int, result: int) -> None:
        self._db.run("UPDATE submissions SET result = ? WHERE id = ?", [result, submission])

    def _result(self, result: int) -> Result:
        return self._parse(self._db.value("SELECT result FROM results WHERE id = ?", [result]))
