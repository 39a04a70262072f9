"""Reading a roster, and matching submissions to its rows."""

import unicodedata
from dataclasses import replace

import pytest

import kit
from autograder.errors import UserError
from autograder.gradebook.book import open_book
from autograder.lms.export import Request, export
from autograder.lms.systems import read_roster
from autograder.reports.table import as_xlsx
from autograder.roster import spreadsheet
from autograder.roster.identity import roster_identities, sender_identity
from autograder.roster.people import People
from autograder.roster.resolution import Facts, resolve
from autograder.submissions.source import SubmissionSource
from lms_kit import from_canvas, record

PLAIN = "Name,Student ID\nZoë Núñez,00123\nBo Li,00124\n"
SAVED = {
    "bom": PLAIN.encode("utf-8-sig"),
    "windows": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "unicode_text": PLAIN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + PLAIN.replace(",", ";"),
    "title_and_gaps": "Statistics 101, spring\n\n" + PLAIN.replace("\n", "\n,\n"),
    "padded": PLAIN.replace(",", " , ").replace("Student ID", "STUDENT_ID"),
    "through_pandas": PLAIN.replace("23", "23.0"),
    "decomposed_accents": unicodedata.normalize("NFD", PLAIN),
    "with_a_total": PLAIN + "Total,\n",
    "xlsx": as_xlsx([line.split(",") for line in PLAIN.splitlines()]),
}
CANVAS = 'Student,ID,SIS Login ID,Section\n"Okafor, Zoë",4821,zokafor,A\n"Li, Bo",4,bli,A\n'
TEAMS = """ID,Vollständiger Name,Gruppe,Bewertung,Bestbewertung,Zuletzt geändert (Bewertung)
Teilnehmer/in77,Al Wu,Blau,,"10,00",-
Teilnehmer/in78,Bo Li,Team Rot,,"10,00",-
Teilnehmer/in79,Ida Ng,Team Rot,,"10,00",-
"""


@pytest.fixture
def read(tmp_path):
    return lambda content, lms=None: read_roster(kit.write(tmp_path / "roster.csv", content), lms)


def owners(roster, sources, **matches):
    """By each row's name the sender of its work, and by each other sender who that could be."""
    senders = [sender_identity("hw", label, source) for label, source in sources.items()]
    listed = roster_identities(roster.rows, roster.lms, "hw")
    identities = [replace(each, id=n) for n, each in enumerate([*listed, *senders], 1)]
    people, found = People(resolve(Facts(identities, {}, set(), {}), {"hw": matches})), {}
    for person in people:
        if person.is_unmatched_sender:
            found[person.student] = " or ".join(map(str, people.candidates(person))) or "nobody"
        elif person.is_on_roster and person.senders("hw"):
            found[person.name] = " and ".join(each.label for each in person.senders("hw"))
    return found


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_it_was_saved(read, content):
    assert list(map(str, read(content).rows)) == ["Zoë Núñez (00123)", "Bo Li (00124)"]


@pytest.mark.parametrize(
    ("content", "lms", "message"),
    [
        ("", None, "no header row that names a column like `name`"),
        ("Name,ID\n", None, "a header and no students"),
        ("Name,ID\nLi, Bo,4\n", None, "row 2 has more cells than the header"),
        (b"PK\3\4", None, "not an Excel workbook"),
        (CANVAS, "moodle", "Give the gradebook as Moodle exported it"),
        ("Last Name,End-of-Line Indicator\nLi,#", "brightspace", "has no key"),
        ("Identifier,Full name,Grade,Scale,Last modified (grade)\n", "moodle", "graded on a scale"),
    ],
)
def test_a_roster_that_cannot_be_used_says_why(read, content, lms, message):
    pytest.raises(UserError, read, content, lms).match(message)


@pytest.mark.parametrize(
    ("text", "value"),
    [("10,00", 10), ("1,000.00", 1000), ("1.000,5", 1000.5), ("10.00000", 10), ("1,000", None), ("", None)],
)  # fmt: skip
def test_a_maximum_is_read_or_left_unknown(text, value):
    assert spreadsheet.maximum(text) == value


@pytest.mark.parametrize("student", ["00123", "123", "zoe_nunez", "Núñez, Zoë"])
def test_a_loose_file_is_matched_by_id_or_name(read, student):
    assert owners(read(PLAIN), {student: SubmissionSource()}) == {"Zoë Núñez": student}


def test_gradescope_is_matched_by_id_and_never_by_name(read):
    origins = {
        "z": SubmissionSource("gradescope", ("z@example.edu", "zokafor"), "Zoe"),
        "b": SubmissionSource("gradescope", ("other@example.edu",), "Bo Li"),
    }
    assert owners(read(CANVAS), origins) == {"Okafor, Zoë": "z", "b": "Li, Bo (bli)"}


def test_two_readings_of_a_name_are_not_guessed_between(read):
    origins = {"team_4": SubmissionSource("canvas", ("4", "4821"), "team")}
    assert owners(read(CANVAS), origins) == {"team_4": "Okafor, Zoë (zokafor) or Li, Bo (bli)"}
    both = owners(read(CANVAS), origins, team_4=["4", "zokafor"])
    assert both == {"Li, Bo": "team_4", "Okafor, Zoë": "team_4"}


def test_work_from_the_lms_and_by_email_is_one_students(read):
    origins = {"libo_4": SubmissionSource("canvas", ("4",), "libo"), "bli": SubmissionSource()}
    assert owners(read(CANVAS), origins) == {"Li, Bo": "libo_4 and bli"}
    assert owners(read(CANVAS), origins, libo_4=[]) == {"Li, Bo": "bli"}


def test_a_moodle_teams_number_is_not_a_participants(read):
    roster = read(TEAMS)
    assert roster.column([]).maximum == 10
    team = {"t": SubmissionSource("moodle", ("77",), "Team Rot")}
    assert owners(roster, team) == {"Bo Li": "t", "Ida Ng": "t"}
    assert owners(roster, {"t": SubmissionSource("moodle", ("77",), "Renamed")}) == {"t": "nobody"}


def test_an_anonymous_moodle_download_is_matched_by_number(read):
    assert owners(read(TEAMS), {"p": SubmissionSource("moodle", ("78",), "Teilnehmerin")}) == {
        "Bo Li": "p"
    }


@pytest.mark.parametrize(
    "header",
    ["Student No.", "Student #", "University Email", "E-mail", "NetID", "Matric. Nr", "Campus_ID", "Login ID"],
)  # fmt: skip
def test_an_id_is_known_by_the_words_of_its_header(read, header):
    assert read(f"Name,{header}\nBo Li,b17").rows[0].ids == ("b17",)


def test_emails_are_found_under_any_header_and_other_columns_are_named(read):
    roster = read("No.,Name,Kontakt,Phone number,Section ID\n1,Bo Li,bo@example.edu,555,3")
    assert roster.rows[0].ids == ("bo@example.edu",)
    assert roster.ignored == ("No.", "Phone number", "Section ID")


def test_an_id_that_several_rows_share_identifies_nobody(read):
    roster = read("Name,Username\nBo Li,n/a\nAl Wu,n/a")
    assert [each.label for each in roster_identities(roster.rows, "")] == ["Bo Li", "Al Wu"]
    twins = read("Name\nBo Li\nBo Li").rows
    pytest.raises(UserError, roster_identities, twins, "").match("2 rows of the roster are `Bo Li`")


@pytest.mark.parametrize("rows", [1, 20_000])
def test_a_quote_that_is_never_closed_loses_no_rows_in_silence(tmp_path, rows):
    path = kit.write(tmp_path / "r.csv", 'username,name\nana,"Ana\n' + "bo,Bo Li\n" * rows)
    pytest.raises(UserError, read_roster, path).match("never closed")


def test_an_anonymous_canvas_column_is_not_taken_for_excused(tmp_path):
    gradebook = (
        "Student,ID,SIS Login ID,Section,hw (7),Quiz (8)\n"
        ",,,,Manual Posting (scores hidden from instructors),Manual Posting\n"
        '    Points Possible,,,,10,10\n"Li, Bo",1,bo,A,N/A,\n'
    )
    request = Request("tutor", kit.write(tmp_path / "r.csv", gradebook))
    with open_book(record(tmp_path, [from_canvas("libo", 1, 8)])) as book:
        pytest.raises(UserError, export, book, "canvas", request).match(
            "`hw` is graded anonymously"
        )
        assert export(book, "canvas", replace(request, column="Quiz")).content.endswith(b",8\r\n")
