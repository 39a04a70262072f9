"""From an LMS's download to who sent which files, and when."""

import unicodedata
from datetime import UTC, datetime

import pytest

import kit
from autograder.errors import UserError
from autograder.lms.systems import READERS
from autograder.results import Status
from autograder.signature import AssignmentSignature
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import discover
from kit import zipped

WORK = kit.ipynb("answer = 1")
RECEIPT = "Name: Zoë Okafor (z_okafor)\r\nAssignment: HW_1\r\n"
METADATA = """
submission_7:
  :submitters:
  - {":name": Zoë Okafor, ":sid": 00123, ":email": zoe@example.edu}
  - {":name": Bo Li, ":email": bo@example.edu}
  :created_at: 2026-03-02 01:14:00.000000000 -08:00
"""
MORNING = datetime(2026, 3, 2, 9, 14)
# Each download's files, and then for each attempt: student, ids, time, file names.
DOWNLOADS = {
    "canvas": (
        ["núñezzoë_4821_990017_hw.ipynb", "núñezzoë_4821_990018_helper-1.py", "libo_LATE_4822_990019_my hw-2.ipynb", "wu_4823_text.html"],
        [("libo_4822", ("4822",), None, ["my hw-2.ipynb"]), ("núñezzoë_4821", ("4821",), None, ["helper-1.py", "helper.py", "hw.ipynb"]), ("wu_4823", ("4823",), None, ["text.html"])],
    ),
    "canvas_numbers_in_names": (
        ["team_4_4821_990017_hw.ipynb", "LATE_anon_Qx7bK_990018_hw.ipynb"],
        [("anon_Qx7bK", (), None, ["hw.ipynb"]), ("team_4", ("4", "4821"), None, ["990017_hw.ipynb"])],
    ),
    "moodle": (
        ["Zoë Okafor_4410_assignsubmission_file/src/hw.ipynb", "Zoë Okafor_4410_assignsubmission_onlinetext/onlinetext.html", "Bo Li_4411_assignsubmission_file_/hw.ipynb", "Al_4412_assignsubmission_file_my_hw.ipynb", "Default group_assignsubmission_file/hw.ipynb"],
        [("Al_4412", ("4412",), None, ["my_hw.ipynb"]), ("Bo Li_4411", ("4411",), None, ["hw.ipynb"]), ("Default group", (), None, ["hw.ipynb"]), ("Zoë Okafor_4410", ("4410",), None, ["onlinetext.html", "src/hw.ipynb"])],
    ),
    "moodle_of_one": (
        ["Bo Li_4411_assignsubmission_file/hw.ipynb"],
        [("Bo Li_4411", ("4411",), None, ["hw.ipynb"])],
    ),
    "blackboard": (
        ["HW_1_z_okafor_attempt_2026-03-02-09-14-00.txt", "HW_1_z_okafor_attempt_2026-03-02-09-14-00_hw.ipynb", "HW_1_z_okafor_attempt_2026-03-03-09-14-00_hw.ipynb", "HW_1_z_li_attempt_2026-03-02-09-14-00_notes.txt"],
        [("z_li", ("z_li",), MORNING, ["notes.txt"]), ("z_okafor", ("z_okafor",), MORNING, ["hw.ipynb"]), ("z_okafor", ("z_okafor",), MORNING.replace(day=3), ["hw.ipynb"])],
    ),
    "blackboard_without_receipts": (
        ["HW 1_zoe_attempt_2026-03-02-09-14-00_hw.ipynb", "HW 1_b_li_attempt_2026-03-02-09-14-00_hw.ipynb"],
        [("b_li", ("b_li",), MORNING, ["hw.ipynb"]), ("zoe", ("zoe",), MORNING, ["hw.ipynb"])],
    ),
    "brightspace": (
        ["index.html", "58112-90431 - Zoë Okafor - Mar 2, 2026 914 AM - hw - 2026 - final.ipynb", "58112-90431 - Zoë Okafor - Mar 2, 2026 1214 PM - hw.ipynb", "58113-90431 - Bo Li - 2 March 2026 9_14 AM/hw.ipynb", "58114-90431 - Al - 02.03.2026 0914 - hw.ipynb"],
        [("Al_58114", ("58114",), None, ["hw.ipynb"]), ("Bo Li_58113", ("58113",), MORNING, ["hw.ipynb"]), ("Zoë Okafor_58112", ("58112",), MORNING, ["hw - 2026 - final.ipynb"]), ("Zoë Okafor_58112", ("58112",), MORNING.replace(hour=12), ["hw.ipynb"])],
    ),
    "gradescope": (
        ["submission_metadata.yml", "submission_7/hw.ipynb"],
        [("bo@example.edu", ("bo@example.edu",), MORNING.replace(tzinfo=UTC), ["hw.ipynb"]), ("zoe@example.edu", ("zoe@example.edu", "00123"), MORNING.replace(tzinfo=UTC), ["hw.ipynb"])],
    ),
}  # fmt: skip


def content(name):
    paperwork = {".txt": RECEIPT, ".yml": METADATA, ".csv": "Student,ID", "html": "<html>"}
    return paperwork.get(name[-4:], WORK)


def found(*paths):
    return [
        (d.student, d.source.ids, d.source.time, sorted(selection.unpack(d)))
        for d in discover(list(paths), AssignmentSignature("hw", frozenset()), readers=READERS)
    ]


def unpacked(folder, names):
    for name in names:
        kit.write(folder / name, content(name))
    return folder


@pytest.mark.parametrize(("names", "attempts"), DOWNLOADS.values(), ids=DOWNLOADS)
class EveryDownloadTests:
    def test_zipped(self, tmp_path, names, attempts):
        archive = zipped({name: content(name) for name in names})
        assert found(kit.write(tmp_path / "download.zip", archive)) == attempts

    def test_unpacked(self, tmp_path, names, attempts):
        assert found(unpacked(tmp_path, names)) == attempts

    def test_zipped_again_on_a_mac(self, tmp_path, names, attempts):
        files = {unicodedata.normalize("NFD", f"all/{name}"): content(name) for name in names}
        files |= {f"__MACOSX/all/._{names[0]}": "?", "all/.ipynb_checkpoints/hw.ipynb": "?"}
        assert found(kit.write(tmp_path / "all.zip", zipped(files))) == attempts

    def test_zipped_beside_the_gradebook(self, tmp_path, names, attempts):
        kit.write(tmp_path / "download.zip", zipped({name: content(name) for name in names}))
        assert found(unpacked(tmp_path, ["gradebook.csv"])) == attempts

    def test_named_one_by_one(self, tmp_path, names, attempts):
        assert found(*unpacked(tmp_path, names).iterdir()) == attempts


def test_canvas_marks_who_is_late(tmp_path):
    deliveries = discover(
        [unpacked(tmp_path, DOWNLOADS["canvas"][0])],
        AssignmentSignature("hw", frozenset()),
        readers=READERS,
    )
    assert [each.source.late for each in deliveries] == [True, False, False]


def test_a_students_zip_inside_a_download_is_opened(tmp_path):
    inner = zipped({"work/hw.ipynb": WORK})
    path = kit.write(tmp_path / "all.zip", zipped({"libo_4822_990019_export.zip": inner}))
    assert found(path) == [("libo_4822", ("4822",), None, ["work/hw.ipynb"])]


def test_a_class_may_come_in_several_zips(tmp_path):
    names, attempts = DOWNLOADS["brightspace"]
    parts = [kit.write(tmp_path / f"{n}.zip", zipped({name: WORK})) for n, name in enumerate(names[1:])]  # fmt: skip
    assert found(*parts) == attempts


def test_a_file_added_to_a_download_is_graded_too(tmp_path):
    folder = unpacked(tmp_path, ["libo_4822_990019_hw.ipynb", "emailed.ipynb"])
    assert [each[0] for each in found(folder)] == ["emailed", "libo_4822"]


@pytest.mark.parametrize(
    "stems", [["hw_1_2027_ann", "hw_1_2027_bo"], ["hw_1_81_ann", "hw_1_82_bo", "hw_1_83_cy"]]
)
def test_loose_files_with_numbers_are_not_taken_for_canvas(tmp_path, stems):
    folder = unpacked(tmp_path, [f"{stem}.ipynb" for stem in stems])
    assert [each[0] for each in found(folder)] == stems


def test_the_names_in_a_students_zip_do_not_make_it_anothers(tmp_path):
    kit.write(tmp_path / "ann_1_11_work.zip", zipped({"bo_2_12_hw.ipynb": WORK}))
    folder = unpacked(tmp_path, ["cy_3_13_hw.ipynb"])
    assert [each[0] for each in found(*folder.iterdir())] == ["ann_1", "cy_3"]


def test_what_follows_a_prefix_stays_in_its_folder(tmp_path):
    path = kit.write(tmp_path / "a.zip", zipped({"Al_1_assignsubmission_file_../x.ipynb": WORK}))
    assert pytest.raises(Unusable, found, path).value.status is Status.REFUSED


def test_damaged_gradescope_metadata_is_named(tmp_path):
    kit.write(unpacked(tmp_path, ["submission_7/hw.ipynb"]) / "submission_metadata.yml", "a: b")
    pytest.raises(UserError, found, tmp_path).match("submission_metadata.yml is damaged")
