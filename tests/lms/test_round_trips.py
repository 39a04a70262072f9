"""From an invented download to an upload, which is then imported by that LMS's own rules."""

import html
import re
import zipfile

import nbformat
import pytest

import kit
from kit import ANSWER, DOUBLE, ipynb, zipped
from lms_kit import configure, rows

FULL, PART, BROKEN = ipynb(DOUBLE, ANSWER), ipynb(DOUBLE), b"{"
LATE = "due: 2026-03-02 12:00", "late: {percent_per_day: 10}"


def round_trip(root, lms, download, gradebook, *options):
    """What `grade` and `export` printed, and the upload's rows."""
    kit.write(root / "download.zip", zipped(download))
    kit.write(root / "gradebook.csv", gradebook)
    said = ""
    for command in ("grade", "hw", "download.zip"), ("export", "hw", "--to", lms, *options):
        done = kit.autograder(*command, "--roster", "gradebook.csv", cwd=root)
        assert (done.returncode, done.stderr) == (0, "")
        said += done.stdout
    return said, rows((root / f"results/hw/{lms}-upload.csv").read_bytes())


def feedback(root, lms):
    with zipfile.ZipFile(root / f"results/hw/{lms}-upload-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas(tmp_path):
    configure(tmp_path, "column: Final Grade Report")
    gradebook = """\ufeffStudent;ID;SIS User ID;SIS Login ID;Section;Quiz (5511);Final Grade Report (5512);Current Score
;;;;;;Manual Posting;
    Points Possible;;;;;5,00;10,00;(read only)
Okafor, Zoë;4821;00123;zokafor;Lab A;4,00;;80,00
Li, Bo;4822;00124;bli;Lab A;3,00;8,50;85,00
Wu, Al;4823;00125;awu;Lab A;;7,00;70,00
Diaz, Eva;4824;00126;ediaz;Lab A;;EX;
Ng, Ida;4825;00127;ing;Lab A;;2,00;20,00
Student, Test;4999;;9f2c1e;Lab A;;;
"""
    download = {
        "okaforzoë_4821_990017_linked-lists.ipynb": FULL,
        "libo_LATE_4822_990018_hw-1.ipynb": PART,
        "wual_4823_990019_hw.ipynb": BROKEN,
        "diazeva_4824_990020_hw.ipynb": PART,
        "gonegil_4700_990021_hw.ipynb": FULL,
    }
    said, (header, *body) = round_trip(tmp_path, "canvas", download, gradebook, "--feedback")

    assert header[:5] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert {len(row) for row in body} == {len(header)}
    stored = {("4821", "5511"): 4, ("4822", "5512"): 8.5, ("4823", "5512"): 7, ("4824", "5512"): "EX"}  # fmt: skip
    expected = stored | {("4821", "5512"): 10, ("4822", "5512"): 6.67}
    for index, title in enumerate(header[5:], 5):
        if not re.search("(Current|Final|Override) (Score|Points|Grade)", title):
            for row in body:  # a blank clears the score
                stored[row[1], title[-5:-1]] = float(row[index]) if row[index] else None
    assert stored == expected
    assert "Did not submit (1):\n  Ng, Ida (4825)\n" in said
    assert said.endswith("""\
Final Grade Report: 1 new, 1 changed, 0 unchanged.
Scores are scaled from 3 to 10 points.
Changed (1):
  Li, Bo (4822): 8,50 -> 6.67
Left out, unreadable (1):
  Wu, Al (4823)
Left out, excused or not assigned (1):
  Diaz, Eva (4824)
Left out, did not submit (1):
  Ng, Ida (4825)
Not matched to the roster (1):
  gonegil_4700: matches nobody
Say whose these are under the assignment's `matches:` in grading.yml.
Wrote results/hw/canvas-upload.csv
Wrote results/hw/canvas-upload-feedback.zip
""")

    returned = {
        tuple(field for field in name.split("_") if field.isdigit())[:2]: nbformat.reads(text, 4)
        for name, text in feedback(tmp_path, "canvas").items()
        if not name.split("_")[-1].startswith("link")
    }
    assert set(returned) == {("4821", "990017"), ("4822", "990018")}
    nbformat.validate(notebook := returned["4822", "990018"])
    assert "Knows the answer" in notebook.cells[0].outputs[0].data["text/html"]
    assert notebook.cells[1].source == DOUBLE


def test_moodle(tmp_path):
    configure(tmp_path, LATE[0], "late: {percent_per_day: 10, moodle_deducts: false}")
    worksheet = """\ufeffIdentifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission),Last modified (grade),Feedback comments
Participant 4410,Zoë Okafor,zoe@example.edu,Submitted,,20.00,Yes,"Monday, 2 March 2026, 9:14 AM",-,"<p>Good, ""Zoë""</p>"
Participant 4411,Bo Li,bo@example.edu,Submitted,5.00,20.00,Yes,"Monday, 2 March 2026, 9:14 PM","Tuesday, 3 March 2026, 8:00 AM",
Participant 4412,Al Wu,al@example.edu,Submitted,1.00,20.00,No,"Monday, 2 March 2026, 9:14 AM",-,
Participant 4413,Ida Ng,ida@example.edu,No submission,,20.00,Yes,-,-,See me
"""
    names = "Zoë Okafor_4410", "Bo Li_4411", "Al Wu_4412"
    download = {f"{name}_assignsubmission_file/hw.ipynb": FULL for name in names}
    said, (header, *body) = round_trip(tmp_path, "moodle", download, worksheet, "--feedback")

    titles, *exported = rows(worksheet.encode())
    before = {row[0]: dict(zip(titles, row, strict=True)) for row in exported}
    saved = {}
    for row in (dict(zip(header, each, strict=True)) for each in body):
        old = before[row["Identifier"]]
        assert row["Last modified (grade)"] == old["Last modified (grade)"]  # or the row is stale
        assert "Feedback comments" not in row  # or the comment is replaced
        if 0 <= (grade := float(row["Grade"])) <= 20:
            saved[row["Identifier"]] = grade
    assert saved == {"Participant 4410": 20, "Participant 4411": 18}
    assert "Left out, locked in the LMS (1):\n  Al Wu (4412)" in said

    pages = {
        re.fullmatch(r"[^_]+_(\d+)_assignsubmission_file_/[^.~].*", name)[1]: html.unescape(page)
        for name, page in feedback(tmp_path, "moodle").items()
    }
    assert set(pages) == {"4410", "4411"}
    assert "This came 1 day late. It earned 3, and lateness took off 0.3." in pages["4411"]


@pytest.mark.parametrize(("rule", "bos"), [("latest", "56.67"), ("best", "100")])
def test_blackboard(tmp_path, rule, bos):
    configure(tmp_path, *LATE, f"attempt: {rule}")
    gradebook = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t"Total [Total Pts: up to 105 Score] |70300"\t"HW [Total Pts: 100 Score] |70311"
"Okafor"\t"Zoë"\t"z_okafor"\t"00123"\t""\t"Yes"\t"4"\t"Needs Grading"
"Li"\t"Bo"\t"00124"\t"00124"\t""\t"Yes"\t"3"\t"Needs Grading(8.50)"
"Ng"\t"Ida"\t"okafor"\t"00127"\t""\t"Yes"\t"3"\t""
"""
    download = {
        "HW_z_okafor_attempt_2026-03-02-09-14-55.txt": "Name: Zoë Okafor (z_okafor)\n",
        "HW_z_okafor_attempt_2026-03-02-09-14-55_hw.ipynb": PART,
        "HW_00124_attempt_2026-03-01-09-00-00_hw.ipynb": FULL,
        "HW_00124_attempt_2026-03-02-13-00-00_hw.ipynb": PART,
    }
    said, (header, *body) = round_trip(tmp_path, "blackboard", download, gradebook.encode("utf-16"))

    columns = {title.partition("|")[2]: n for n, title in enumerate(header) if "[" in title}
    saved = {(row[header.index("Username")], c): row[n] for row in body for c, n in columns.items()}
    assert saved == {("z_okafor", "70311"): "66.67", ("00124", "70311"): bos}
    assert (tmp_path / "results/hw/blackboard-upload.csv").read_text().startswith('"Last Name",')
    assert f"1 made several attempts, and the {rule} counts." in said


def test_brightspace(tmp_path):
    configure(tmp_path, "matches: {Bo Li_58113: bli2}")
    gradebook = """\
OrgDefinedId,Username,Last Name,First Name,Email,HW Points Grade <Numeric MaxPoints:6 Weight:10>,HW Weighted Grade,End-of-Line Indicator
#00123,#zokafor,Okafor,Zoë,zoe@example.edu,,,#
#00124,#bli1,Li,Bo,bo1@example.edu,,,#
#00125,#bli2,Li,Bo,bo2@example.edu,,,#
"""
    zoes = "58112-90431 - Zoë Okafor - Mar 2, 2026 914 AM - "
    bos = "58113-90431 - Bo Li - Mar 2, 2026 9:14 AM/"
    download = {
        f"{zoes}hw.ipynb": FULL,
        f"{bos}hw.ipynb": PART,
        "58114-90431 - Bo Li - Mar 2, 2026 915 AM - hw.ipynb": FULL,
        "index.html": "<p>Comments</p>",
    }
    said, upload = round_trip(tmp_path, "brightspace", download, gradebook, "--feedback")

    assert upload == [
        ["OrgDefinedId", "Username", "HW Points Grade <Numeric MaxPoints:6 Weight:10>", "End-of-Line Indicator"],
        ["#00123", "#zokafor", "6", "#"],
        ["#00125", "#bli2", "4", "#"],
    ]  # fmt: skip
    assert "Bo Li_58114: could be Bo Li (00124) or Bo Li (00125)" in said
    assert set(feedback(tmp_path, "brightspace")) == {f"{zoes}feedback.html", f"{bos}feedback.html"}


def test_downloads_given_out_of_order_do_not_bury_a_resubmission(tmp_path):
    def grade(files, *options):
        archive = kit.write(tmp_path / "download.zip", kit.zipped(files))
        kit.autograder("grade", "hw", archive, *options, cwd=tmp_path)
        return kit.grades(tmp_path / "results/hw")

    def worksheet(day):
        header = "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)"
        row = f'Participant 7,Bo Li,Submitted,,3,"{day} March 2026, 9:14 AM",-'
        return "--roster", kit.write(tmp_path / "sheet.csv", f"{header}\n{row}\n")

    configure(tmp_path)
    moodle = "Bo Li_7_assignsubmission_file/hw.ipynb"
    grade({moodle: PART}, *worksheet(1))
    said = kit.autograder("export", "hw", "--to", "moodle", *worksheet(2), cwd=tmp_path).stdout
    assert "Left out, with newer work than was graded (1)" in said
    grade({moodle: PART}, *worksheet(2))
    assert grade({moodle: FULL}, *worksheet(2))["Bo Li_7"]["total"] == "3"

    grade({"ann_4_902_hw.ipynb": FULL})
    assert grade({"ann_4_901_hw.ipynb": PART})["ann_4"]["total"] == "3"

    kit.write(tmp_path / "tests/hidden/hw/conftest.py", "")
    said = kit.autograder("export", "hw", "--to", "csv", cwd=tmp_path).stdout
    assert "These are the old grades." in said
