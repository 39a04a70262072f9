"""Gradebooks that released versions wrote. Each .sql file is a dump of one.

version_1.sql comes from `grade` and two runs of `mark`. version_2.sql comes from `serve`: two
rosters, uploads, two LMS downloads, marks, overrides, extensions and publishing. version_3.sql
does too: links, a password, marks, an excuse, a request, and a change that waits to be accepted.
"""

import contextlib
import sqlite3
from pathlib import Path

import pytest

import kit
from autograder.course.assignment import Course
from autograder.gradebook.book import open_book
from autograder.gradebook.store import Gradebook
from autograder.reports import concerns
from lms_kit import configure, rows
from web_kit import CLASS, TASK, Server, words

SETTINGS = """seed: 1
limits: {seconds: 2}
timezone: Europe/Berlin
late: {percent_per_day: 10, max_percent: 50}
assignments:
  hw:
    due: 2020-01-01 12:00
    matches: {dee: []}
"""
# As version 2 exported it.
BREAKDOWN = b"""\
Eli Ra_5,2020-01-06 11:00,2,1,2,0,,,2,0.3,1.7,3,waiting for a mark
ana,2027-01-02 17:16,2,0,2,1,4,2,9,0,9,10,graded
b.li@example.edu,2027-01-02 17:16,1,2559,0,1,,,1,1,0,3,waiting for a mark
bo,2027-01-02 17:16,1,2559,2,0.5,,,2.5,1.5,1,3,waiting for a mark
dee,2027-01-02 17:16,1,2559,2,0,,,2,1.5,0.5,3,waiting for a mark
limaana_4821,,1,,2,0,,,2,0,2,3,waiting for a mark
ngcy_4823,,1,,,,,,7,0,7,10,set by hand
ohdee_4824,,1,,2,1,,,3,0,3,3,waiting for a mark
"""
TOKENS = {
    "ana": "PGJgfudpCVCFmg2669hxXCBmedjChiUF4qMOGaHMPp4",
    "cy": "39WHdXD2UpaGkekIKHjkqR-f1c8w_65BMyPk1b9V6O0",
    "flo": "k1HLl9JkxNTSK1mm_79roy9emd7nC6A1zTXyrP1uXlQ",
    "b.li@example.edu": "MHFsjPQmwqmcqiZBglcgQdRqbDxx0x2jKqgh30g1nqo",
}


def restore(root, version):
    with contextlib.closing(sqlite3.connect(root / "gradebook.sqlite")) as db:
        db.executescript(Path(__file__).with_name(f"version_{version}.sql").read_text())


@pytest.fixture
def old(root):
    restore(root, 2)
    kit.write(root / "grading.yml", SETTINGS)
    return root


def breakdown(root):
    done = kit.autograder("export", "hw", "--to", "csv", cwd=root)
    assert (done.returncode, done.stderr) == (0, "")
    return [
        [row[0], *row[3:]] for row in rows((root / "results/hw/breakdown.csv").read_bytes())[1:]
    ]


def test_version_1_opens_whole(tmp_path):
    restore(tmp_path, 1)
    with open_book(configure(tmp_path)) as book:
        graded = book.grades()
        ann, bo = graded.grades.values()
        assert [(each.total, each.out_of) for each in (ann, bo)] == [(6.5, 8), (2, 3)]
        assert graded.parsed(bo).answers["answer"][0].source == "answer = 41"
        first, second = book.gradebook.adjustments.about("hw", ann.senders)
        event = book.gradebook.events.get(first.event)
        assert book.gradebook.db.run("PRAGMA foreign_key_check") == []
    assert (first.adjustment.points, first.adjustment.comment) == (2, "Thin")
    assert (event.actor, event.time.year, ann.marks) == (
        "tutor",
        2027,
        {"essay": second.adjustment},
    )


def test_version_2_opens_with_every_total_as_it_was(old):
    assert breakdown(old) == breakdown(old) == rows(BREAKDOWN)
    with open_book(Course.find(old).assignment("hw")) as book:
        assert book.gradebook.db.run("PRAGMA foreign_key_check") == []
        graded = book.grades()
        assert {s: graded.why_unmatched(p) for s, p in graded.unmatched.items()} == {
            "limaana_4821": "could be Lima, Ana (ana)"
        }
        assert graded.of(book.people.named("dee")).student == "ohdee_4824"
        assert book.publication.pending() == []


@pytest.mark.parametrize(
    ("entry", "remark"),
    [
        ("extensions: {Eli Ra: 2020-02-01 12:00, Bo Li: waived}", "one student: Bo Li, Eli Ra"),
        ("extensions: {dee: 2020-01-01 12:00, Oh Dee: waived}", "match no one student: Oh Dee"),
        ("matches: {limaana_4821: ana}", "are not applied: limaana_4821"),
    ],
)
def test_an_entry_that_version_2_did_not_apply_changes_no_total(old, entry, remark):
    kit.write(old / "grading.yml", SETTINGS.replace("matches: {dee: []}", entry))
    assert breakdown(old) == rows(BREAKDOWN)
    with open_book(Course.find(old).assignment("hw")) as book:
        assert remark in " ".join(book.grades().remarks)
        assert book.publication.pending() == []


def test_such_an_extension_counts_once_it_is_renamed(old):
    for name, changes in [("Oh Dee", []), ("dee", [(0.5, 2)])]:
        extension = f"extensions: {{{name}: waived}}"
        kit.write(old / "grading.yml", SETTINGS.replace("matches: {dee: []}", extension))
        with open_book(Course.find(old).assignment("hw")) as book:
            assert [(c.before.total, c.after.total) for c in book.publication.pending()] == changes


def test_an_earlier_mark_that_stood_for_one_above_the_maximum_still_does_and_is_flagged(old):
    with contextlib.closing(sqlite3.connect(old / "gradebook.sqlite")) as db, db:
        db.execute("UPDATE decisions SET points = 99 WHERE comment = 'Good.'")
    with open_book(Course.find(old).assignment("hw")) as book:
        grade = book.grades().grades["ana"]
    assert grade.marks["essay"].points == 1
    assert "has another maximum since its mark of 99" in concerns.about(grade)


def test_its_links_uploads_and_reports_still_work(old):
    with Server(old) as server:
        visitors = {s: server.visitor(f"/link/{token}") for s, token in TOKENS.items()}
        assert [each.get("/").status_code for each in visitors.values()] == [200, 200, 403, 200]
        page = words(visitors["ana"].get(TASK))
        assert all(text in page for text in ("9 / 10", "Good.", "Attempt 2", "1 of 1 passed"))
        assert b"answer = 41" in visitors["ana"].get(f"{TASK}/attempts/1/files").content
        assert "Send notebooks." in visitors["cy"].get(TASK).text
        record = words(server.staff.get(f"{CLASS}/submission?student=bo"))
        assert "Override of double withdrawn It was not" in record
    assert server.errors == ""


def test_its_grades_stand_when_a_late_student_is_graded(old):
    late = kit.write(old / "flo.ipynb", kit.ipynb(kit.DOUBLE, kit.ANSWER))
    before = kit.stored(old)
    assert "Kept the grades from before" in kit.autograder("grade", "hw", late, cwd=old).stdout
    assert [row for row in breakdown(old) if row[0] != "flo"] == rows(BREAKDOWN)
    assert kit.stored(old) == before + 1
    assert "No grade changed." in kit.autograder("regrade", "hw", cwd=old).stdout
    assert "unreadable" in kit.autograder("attempts", "hw", "cy", cwd=old).stdout


def test_version_3_opens_with_every_row_as_it_was(tmp_path):
    def tables(names=None):
        with contextlib.closing(sqlite3.connect(tmp_path / "gradebook.sqlite")) as db:
            names = names or [n for (n,) in db.execute("SELECT tbl_name FROM sqlite_master")]
            return {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in names}

    restore(tmp_path, 3)
    before = tables()
    Gradebook(tmp_path / "gradebook.sqlite").close()
    assert tables(before) == before | {"accounts": [(*row, None) for row in before["accounts"]]}
    assert tables(["lti_platforms"]) == {"lti_platforms": []}


def test_version_3s_links_passwords_and_held_change_still_work(root):
    restore(root, 3)
    kit.write(root / "grading.yml", SETTINGS)
    with Server(root) as server:
        ana = server.visitor("/link/H5fcBIEqh82ADtIS8cisn_nzBnkthQRemgH_4MCANww")
        assert all(text in words(ana.get(TASK)) for text in ("4 / 10", "Please look again."))
        tess = server.visitor().submit("/sign-in", name="Tess", password="a long password")
        assert tess.url.path == "/staff"
        found = {s: (row["total"], row["status"]) for s, row in server.grades().items()}
        assert found == {"ana": ("4", "graded"), "bo": ("2", "change to accept")}
    assert server.errors == ""
