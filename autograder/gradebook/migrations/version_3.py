"""Copies a gradebook of version 2, which knew file names, into the tables of version 3.

People and grades are not written here. They are worked out, as after any event, when the
gradebook and each assignment are first opened.
"""

import json
import math
from collections import defaultdict
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from autograder.gradebook.database import Database, stamp
from autograder.roster.identity import Identity, row_identity, sender_identity
from autograder.roster.rows import RosterRow
from autograder.submissions.source import WEB, SubmissionSource

Row = dict[str, Any]
_SOURCE = TypeAdapter(SubmissionSource)
_COPIES = [
    """INSERT INTO submissions (id, assignment, sender, digest, content_hash)
    SELECT id, assignment, student, digest, coalesce(
        (SELECT min(digest) FROM old_files WHERE attempt = a.id GROUP BY attempt
            HAVING count(*) = 1),
        digest)
    FROM old_attempts AS a""",
    "INSERT INTO files SELECT attempt, path, digest FROM old_files",
    # The old hash of an assignment also covered the packages, so it cannot be compared.
    """INSERT INTO versions (assignment, assignment_hash, environment, scheme)
    SELECT DISTINCT assignment, 'old ' || coalesce(
        (SELECT edition FROM old_attempts WHERE fingerprint = r.fingerprint), r.fingerprint),
        r.fingerprint, rubric
    FROM old_results AS r JOIN old_attempts AS a ON a.id = attempt
    JOIN old_rubrics ON old_rubrics.fingerprint = r.fingerprint""",
    """INSERT INTO results
    SELECT r.id, attempt, v.id, r.fingerprint, graded, status, result
    FROM old_results AS r JOIN old_attempts AS a ON a.id = attempt
    JOIN versions AS v ON (v.assignment, v.environment) = (a.assignment, r.fingerprint)""",
    """UPDATE submissions SET result = (
        SELECT max(results.id) FROM results JOIN old_attempts AS a ON a.id = submission
        WHERE submission = submissions.id AND cache_key = a.fingerprint)""",
    """UPDATE submissions SET flaw = (
        SELECT result FROM results WHERE submission = submissions.id ORDER BY id LIMIT 1)
    WHERE id NOT IN (SELECT submission FROM files)""",
    """INSERT INTO assignments (name, version)
    SELECT DISTINCT assignment, (
        SELECT v.id FROM old_attempts AS b
        JOIN versions AS v ON (v.assignment, v.environment) = (b.assignment, b.fingerprint)
        WHERE b.assignment = a.assignment ORDER BY last_seen DESC LIMIT 1)
    FROM old_attempts AS a""",
]


def copy_version_2(db: Database) -> None:
    for statement in _COPIES:
        db.run(statement)
    copier = _Copier(db)
    copier.copy_accounts()
    copier.copy_attempts()
    copier.copy_decisions()
    if copier.accounts or copier.senders:
        copier.event("upgrade", "", "Upgraded the gradebook")


class _Copier:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.accounts: dict[str, int] = {}
        self.senders: dict[tuple[str, str], int] = {}
        self._batches: dict[tuple[str, str], int] = {}

    def event(self, kind: str, assignment: str, summary: str, **facts: str) -> int:
        facts = {"time": stamp(), "actor": "", "reason": ""} | facts
        return self._db.insert("events", kind=kind, assignment=assignment, summary=summary, **facts)

    def copy_accounts(self) -> None:
        by_lms = defaultdict(list)  # the nearest thing to which roster each came in
        for text, link in self._db.run("SELECT account, link FROM old_accounts ORDER BY rowid"):
            account = json.loads(text)
            by_lms[account["lms"]].append((account, link))
        for lms, accounts in by_lms.items():
            event = self.event("roster", "", f"Added a roster of {len(accounts)}")
            for account, link in accounts:
                ids = account["ids"][1:] if lms == "moodle" and account["key"] else account["ids"]
                row = RosterRow(account["name"], tuple(ids), [], account["key"])
                identity = replace(
                    row_identity(row, lms, "", set()), label=account["student"], was_own_row=True
                )
                self.accounts[identity.label] = number = self._add_identity(event, identity)
                self._db.insert("accounts", role="student", identity=number, link=link)

    def copy_attempts(self) -> None:
        by_sender = defaultdict(list)
        for row in self._rows(
            """SELECT * FROM old_attempts AS a JOIN old_origins ON attempt = a.id
            WHERE time != '' OR (SELECT count(*) FROM old_origins WHERE attempt = a.id) = 1
            ORDER BY last_seen"""
        ):
            row["source"] = _SOURCE.validate_json(row["origin"])
            by_sender[row["assignment"], row["student"]].append(row)
            if row["source"].lms != WEB and _batch(row) not in self._batches:
                # It cannot be undone: it also has the known work that was given again with it.
                self._batches[_batch(row)] = self.event(
                    "upgrade", row["assignment"], "Took in a batch", time=row["last_seen"]
                )
        for rows in by_sender.values():
            self._copy_sender(_oldest_first(rows))

    def _copy_sender(self, rows: list[Row]) -> None:
        assignment, student = rows[0]["assignment"], rows[0]["student"]
        uploads = self._rows(
            "SELECT * FROM old_uploads WHERE (assignment, student) = (?, ?)", assignment, student
        )
        by_time = {each["received"]: each for each in uploads}
        events = [self._arrival(row) for row in rows]
        identity = replace(
            sender_identity(assignment, student, rows[-1]["source"]),
            account=self.accounts.get(student) if uploads else None,
            was_own_row=True,
        )
        self.senders[assignment, student] = sender = self._add_identity(events[0], identity)
        self._db.insert("report_folders", assignment=assignment, folder="", sender=sender)
        for row, event in zip(rows, events, strict=True):
            attempt = self._db.insert(
                "attempts",
                event=event,
                sender=sender,
                submission=row["id"],
                received=row["last_seen"],
                source=row["origin"],
            )
            if row["source"].lms == WEB and (upload := by_time.get(stamp(row["source"].time))):
                self._db.insert(
                    "uploads", attempt=attempt, filename=upload["filename"], checks=upload["checks"]
                )

    def _arrival(self, row: Row) -> int:
        if row["source"].lms != WEB:
            return self._batches[_batch(row)]
        time, student = stamp(row["source"].time), row["student"]
        return self.event("upload", row["assignment"], "Uploaded", time=time, actor=student)

    def copy_decisions(self) -> None:
        for row in self._rows("SELECT * FROM old_decisions ORDER BY id"):
            assignment, student = row["assignment"], row["student"]
            facts = {"time": row["made"], "actor": row["marker"], "reason": row["reason"]}
            if row["kind"] == "publication":
                kind = "reopening" if row["withdrawn"] else "publication"
                self.event(kind, assignment, kind.capitalize(), **facts)
                continue
            event = self.event("adjustment", assignment, f"Adjusted {student}'s grade", **facts)
            identity = self.senders.get((assignment, student)) or self.accounts.get(student)
            # An extension used to be moved from an account to its work. They are one person now.
            is_move = row["withdrawn"] and row["reason"].startswith("Moved to ")
            if identity and not is_move:
                self._db.insert(
                    "adjustments",
                    event=event,
                    assignment=assignment,
                    identity=identity,
                    adjustment=json.dumps(self._adjustment(row)),
                )

    def _adjustment(self, row: Row) -> Row:
        question = row["question"]
        kind = "total" if row["kind"] == "override" and not question else row["kind"]
        if row["withdrawn"]:
            return {"kind": "withdrawal", "of": kind, "question": question}
        if kind == "extension":
            return {"kind": kind, "until": row["until"]}
        submission = self._db.value(
            "SELECT id FROM submissions WHERE (assignment, sender, digest) = (?, ?, ?)",
            [row["assignment"], row["student"], row["digest"]],
        )
        return {
            "kind": kind,
            "submission": submission,
            "question": question,
            "points": row["points"],
            "out_of": self._maximum(row["assignment"], kind, question),
            "comment": row["comment"],
            "replaced": row["tested"],
        }

    def _maximum(self, assignment: str, kind: str, question: str) -> float:
        """What a decision was out of was not stored, so it is taken to be today's maximum."""
        text = self._db.value(
            "SELECT scheme FROM assignments JOIN versions ON id = version WHERE name = ?",
            [assignment],
        )
        scheme = json.loads(text or '{"tests": []}')
        tests, manual = scheme["tests"], scheme.get("manual", [])
        if kind != "total":
            own = manual if kind == "mark" else tests
            return _sum([each for each in own if each["question"] == question])
        return (_sum(tests) if scheme.get("scale") is None else scheme["scale"]) + _sum(manual)

    def _add_identity(self, event: int, identity: Identity) -> int:
        return self._db.insert(
            "identities",
            event=event,
            assignment=identity.assignment,
            sender=None if identity.is_roster_row else identity.label,
            account=identity.account,
            identity=json.dumps(asdict(identity)),
        )

    def _rows(self, query: str, *values: object) -> list[Row]:
        return self._db.records(query, values)


def _batch(row: Row) -> tuple[str, str]:
    return row["assignment"], row["last_seen"]


def _sum(tests: list[Row]) -> float:
    return round(math.fsum(each["points"] for each in tests), 4)


def _oldest_first(rows: list[Row]) -> list[Row]:
    """Sort one sender's attempts as version 2 did, so that the same one counts."""
    timed = max((r["last_seen"] for r in rows if r["source"].time), default="")
    numbered = [r["last_seen"] for r in rows if r["source"].serial and not r["source"].time]

    def recency(row: Row) -> tuple[str, float, str]:
        time: datetime | None = row["source"].time
        if time:
            return timed, time.replace(tzinfo=time.tzinfo or UTC).timestamp(), row["first_seen"]
        if row["source"].serial:
            return max(numbered), row["source"].serial, row["last_seen"]
        return row["last_seen"], math.inf, row["last_seen"]

    return sorted(rows, key=recency)
