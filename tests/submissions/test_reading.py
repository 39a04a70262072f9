"""From what was sent to who sent it, and to the code that is graded or the reason for none."""

import gzip
import io
import json
import stat
import tarfile
import zipfile

import pytest

import kit
from autograder.errors import UserError
from autograder.results import Status
from autograder.signature import AssignmentSignature
from autograder.submissions import archives, selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import discover
from kit import ipynb, zipped

BLANK = "answer = ..."
SIGNATURE = AssignmentSignature(
    "hw", frozenset({"answer", "q1"}), "hw", (BLANK,), {"lab": frozenset({"other", "q1"})}
)
CODE = "answer = 'é'"
GOOD = ipynb(CODE)


def read(folder, files, *paths):
    """Each student's code cells, or status."""
    for name, content in files.items():
        kit.write(folder / name, content)
    found = {}
    for delivery in discover([folder / path for path in paths or ["."]], SIGNATURE):
        try:
            chosen = selection.choose(selection.unpack(delivery), SIGNATURE)
            found[delivery.student] = [cell.source.strip() for cell in chosen.notebook.code]
        except Unusable as flaw:
            found[delivery.student] = flaw.status
    return found


def tarred(files, mode="w:gz"):
    """A file whose content is None is a link."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.type = tarfile.SYMTYPE if content is None else tarfile.REGTYPE
            member.size = len(content or b"")
            archive.addfile(member, io.BytesIO(content or b""))
    return packed.getvalue()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = stat.S_IFLNK << 16
    return member


V3 = {"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": [CODE]}]}]}
SAME_IDS = {"cell_type": "markdown", "source": "a", "id": "x"}, {"source": CODE, "id": "x"}
READABLE = {
    "any_name": {"a.IPYNB": GOOD},
    "any_kernel": {"a.ipynb": ipynb(CODE, kernelspec={"name": "conda-base-py"})},
    "bom": {"a.ipynb": b"\xef\xbb\xbf" + GOOD},
    "utf_16": {"a.ipynb": GOOD.decode().encode("utf-16")},
    "format_3": {"a.ipynb": json.dumps(V3)},
    "duplicate_ids": {"a.ipynb": ipynb(*SAME_IDS)},
    "no_metadata": {"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": CODE}]})},
    "right_code_in_another_handout": {"a.ipynb": ipynb(CODE, otter={"assignment_name": "lab"})},
    "script": {"a.py": b"\xef\xbb\xbf" + CODE.encode() + b"\r\n"},
    "script_with_cells": {"a.py": f"# %% [markdown]\n# Hi\n\n# %%\n{CODE}\n"},
    "with_a_pdf": {"a.ipynb": GOOD, "a.pdf": "%PDF"},
    "with_its_export": {"a.ipynb": GOOD, "a.py": "answer = 1"},
    "folder": {"a/deep/x.ipynb": GOOD, "a/.ipynb_checkpoints/x.ipynb": ipynb("answer = 1")},
    "scratch_notebook_too": {"a/x.ipynb": GOOD, "a/Untitled.ipynb": ipynb("1"), "a/b.ipynb": ""},
    "two_copies": {"a/x.ipynb": GOOD, "a/x (1).ipynb": GOOD},
    "zip": {"a.zip": zipped({"w/x.ipynb": GOOD, "__MACOSX/w/._x.ipynb": "?", ".OTTER_LOG": "?"})},
    "zip_in_a_folder": {"a/export.zip": zipped({"x.ipynb": GOOD})},
    "beside_the_blank_handout": {"a/hw.ipynb": ipynb(BLANK), "a/mine.ipynb": GOOD},
    "script_beside_the_handout": {
        "a/hw.ipynb": ipynb(BLANK),
        "a/tests/q1.py": "answer",
        "a/x.py": CODE,
    },
    "zip_beside_notes": {"a/notes.ipynb": ipynb("1"), "a/work.zip": zipped({"x.ipynb": GOOD})},
    "beside_another_assignment": {
        "a/x.ipynb": GOOD,
        "a/y.ipynb": ipynb("q1", otter={"assignment_name": "lab"}),
    },
    "saved_as_text": {"a.ipynb.txt": GOOD},
    "saved_as_json": {"a.json": GOOD.decode().encode("utf-16")},
    "no_suffix": {"a": GOOD},
    "called_a_script": {"a.py": GOOD},
    "called_a_zip": {"a.zip": GOOD},
    "called_paperwork": {"a.md": GOOD},
    "script_called_a_notebook": {"a.ipynb": f"# %%\n{CODE}"},
    "zip_called_a_notebook": {"a.ipynb": zipped({"x.ipynb": GOOD})},
    "beside_json_data": {"a/x.txt": GOOD, "a/data.json": '{"cells": [1], "answer": 2}'},
    "gzip": {"a.ipynb.gz": gzip.compress(GOOD)},
    "tar": {"a.tar": tarred({"./x.ipynb": GOOD}, "w")},
    "tar_gz": {"a.tar.gz": tarred({"w/x.ipynb": GOOD, "w/._x.ipynb": b"?"})},
    "tar_in_a_zip": {"a.zip": zipped({"w.tgz": tarred({"x.ipynb": GOOD})})},
    "script_beside_damaged_data": {"a/x.py": CODE, "a/data.tgz": "?"},
    "zip_with_a_virtualenv": {
        "a.zip": zipped({"x.ipynb": GOOD, "env/pyvenv.cfg": "", link("env/bin/python"): "python3"})
    },
    "tar_with_a_conda_environment": {
        "a.tgz": tarred({"x.ipynb": GOOD, "e/conda-meta/history": b"", "e/ssl/cert.pem": None})
    },
    "inside_its_virtualenv": {
        "a/x.ipynb": GOOD,
        "a/pyvenv.cfg": "",
        "a/share/y.ipynb": ipynb("answer"),
    },
    "among_paperwork": {"a.ipynb": GOOD, "roster.csv": "", "README.txt": "", ".DS_Store": ""},
}


def odd_zip(name="x", **fields):
    member = zipfile.ZipInfo(name)
    for field, value in fields.items():
        setattr(member, field, value)
    return zipped({"x.ipynb": GOOD, member: "target"})


UNUSABLE = {
    "empty_file": ({"a.ipynb": ""}, Status.EMPTY),
    "no_code": ({"a.ipynb": ipynb("")}, Status.EMPTY),
    "empty_zip": ({"a.zip": zipped({})}, Status.EMPTY),
    "truncated": ({"a.ipynb": GOOD[:-9]}, Status.UNREADABLE),
    "truncated_beside_a_helper": ({"a/x.ipynb": GOOD[:-9], "a/h.py": "x = 1"}, Status.UNREADABLE),
    "truncated_beside_the_handout": ({"a/x.ipynb": GOOD[:-9], "a/hw.ipynb": ipynb(BLANK), "a/tests/q1.py": "answer"}, Status.UNREADABLE),
    "only_text_in_a_folder": ({"a/answers.md": "42"}, Status.UNREADABLE),
    "same_question_names": ({"a.ipynb": ipynb("q1 = 1", otter={"assignment_name": "lab"})}, Status.WRONG_ASSIGNMENT),
    "truncated_zip": ({"a.zip": zipped({"x.ipynb": GOOD})[:-30]}, Status.UNREADABLE),
    "truncated_tar": ({"a.tar.gz": tarred({"x.ipynb": GOOD})[:-30]}, Status.UNREADABLE),
    "truncated_text": ({"a.txt": GOOD[:-9]}, Status.UNREADABLE),
    "tar_escapes": ({"a.tgz": tarred({"x.ipynb": GOOD, "../x": b""})}, Status.REFUSED),
    "tar_link": ({"a.tgz": tarred({"x.ipynb": None})}, Status.REFUSED),
    "many_tars": ({f"a/{n}.tgz": tarred({"x.ipynb": GOOD}) for n in range(5)}, Status.REFUSED),
    "web_page": ({"a.ipynb": "<html>"}, Status.UNREADABLE),
    "other_json": ({"a.ipynb": "[1]"}, Status.UNREADABLE),
    "nested_json": ({"a.ipynb": "[" * 100_000}, Status.UNREADABLE),
    "pdf": ({"a.pdf": "%PDF"}, Status.UNREADABLE),
    "other_assignments_code": ({"a.ipynb": ipynb("other = 1")}, Status.WRONG_ASSIGNMENT),
    "other_handout": ({"a.ipynb": ipynb("1", otter={"assignment_name": "x"})}, Status.WRONG_ASSIGNMENT),
    "two_candidates": ({"a.zip": zipped({"x.ipynb": GOOD, "y.ipynb": ipynb("answer")})}, Status.SEVERAL_NOTEBOOKS),
    "escapes": ({"a.zip": odd_zip("../../x")}, Status.REFUSED),
    "escapes_on_windows": ({"a.zip": odd_zip("..\\x")}, Status.REFUSED),
    "absolute": ({"a.zip": odd_zip("/x")}, Status.REFUSED),
    "link": ({"a.zip": odd_zip(external_attr=stat.S_IFLNK << 16)}, Status.REFUSED),
    "long_name": ({"a.zip": odd_zip("x" * 300)}, Status.REFUSED),
    "many_files": ({"a.zip": zipped({f"{n}.py": "" for n in range(5001)})}, Status.REFUSED),
}  # fmt: skip


@pytest.mark.parametrize("files", READABLE.values(), ids=READABLE)
def test_readable(tmp_path, files):
    assert read(tmp_path, files) == {"a": [CODE]}


@pytest.mark.parametrize(("files", "status"), UNUSABLE.values(), ids=UNUSABLE)
def test_unusable_for_that_student_alone(tmp_path, files, status):
    assert read(tmp_path, files | {"b.ipynb": GOOD}) == {"a": status, "b": [CODE]}


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_huge_expansion_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(archives, "MAX_BYTES", 10_000)
    bomb = pack({"x.ipynb": GOOD, "zeros": bytes(20_000)})
    assert read(tmp_path, {"a.zip": bomb}) == {"a": Status.REFUSED}


def test_a_link_in_a_folder_is_not_followed(tmp_path):
    (tmp_path / "class/a").mkdir(parents=True)
    (tmp_path / "class/a/x.ipynb").symlink_to(kit.write(tmp_path / "solution.ipynb", GOOD))
    assert read(tmp_path, {}, "class") == {"a": Status.REFUSED}


def test_an_empty_folder_is_still_a_student(tmp_path):
    (tmp_path / "a").mkdir()
    assert read(tmp_path, {"b.ipynb": GOOD}) == {"a": Status.EMPTY, "b": [CODE]}


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        ({"a.ipynb": GOOD, "b.py": CODE}, ["a.ipynb", "b.py", "a.ipynb"]),
        ({"a/x.ipynb": GOOD, "b/x.ipynb": GOOD}, ["a", "b"]),
        ({"a.zip": zipped({"x.ipynb": GOOD}), "b.ipynb": GOOD}, ["a.zip", "b.ipynb"]),
        ({"c/a.ipynb": GOOD, "c/b.py": CODE}, ["c"]),
        ({"a/hw1/x.ipynb": GOOD, "b/hw1/x.ipynb": GOOD, "other": ""}, ["a", "b"]),
        (
            {"a/x.ipynb": GOOD, "a/y.ipynb": ipynb("1"), "b/x.ipynb": GOOD, "b/plots.py": "1"},
            ["a", "b"],
        ),
        (
            {
                "a.zip": zipped({"x.ipynb": GOOD, "tests/q1.py": "answer"}),
                "b.py": CODE,
                "other": "",
            },
            ["a.zip", "b.py"],
        ),
        (
            {"c/a.ipynb": GOOD, "c/roster.csv": "", "c/b.py": CODE},
            ["c/a.ipynb", "c/b.py", "c/roster.csv"],
        ),
        ({"c.tar.gz": tarred({"a.json": GOOD, "b.ipynb.txt": GOOD})}, ["c.tar.gz"]),
        ({"c.zip": zipped({"a.ipynb": GOOD, "b.py": CODE})}, ["c.zip"]),
        ({"c.zip": zipped({"all/a/hw.ipynb": GOOD, "all/b/hw.ipynb": GOOD})}, ["c.zip"]),
        ({"c.zip": zipped({"a.ipynb": GOOD, "b.zip": zipped({"hw.ipynb": GOOD})})}, ["c.zip"]),
    ],
)
def test_who_is_who(tmp_path, files, paths):
    assert read(tmp_path, files, *paths) == {"a": [CODE], "b": [CODE]}


@pytest.mark.parametrize("path", ["a", "a.zip"])
def test_one_students_folder_or_zip_brings_its_helpers(tmp_path, path):
    files = {"hw.ipynb": GOOD, "helper.py": "x = 1"}
    files = {f"a/{name}": content for name, content in files.items()} | {"a.zip": zipped(files)}
    assert read(tmp_path, files, path) == {"a": [CODE]}


def test_notes_do_not_make_a_class_of_one_students_zip(tmp_path):
    files = {"a.zip": zipped({"hw.ipynb": GOOD, "lecture.ipynb": ipynb("x = 1")})}
    assert read(tmp_path, files, "a.zip") == {"a": [CODE]}


FOUR = AssignmentSignature("hw", frozenset("abcd"))
WORK, NOTES = ipynb("a = b = c = 1"), ipynb("a = 0")


@pytest.mark.parametrize(
    ("files", "passed_over"),
    [
        ({"notes.ipynb": NOTES, "w.ipynb": WORK}, ("notes.ipynb",)),
        ({"notes.ipynb": NOTES, "w.zip": zipped({"w.ipynb": WORK})}, ("notes.ipynb",)),
        ({"w.ipynb": WORK, "w.zip": zipped({"w.ipynb": NOTES})}, ("another w.ipynb",)),
        (
            {"w.ipynb": WORK, "blank.ipynb": ipynb(*(f"{n} = ..." for n in "abcd"))},
            ("blank.ipynb",),
        ),
        ({"w.ipynb": WORK, "final.ipynb": WORK[:-9]}, ("final.ipynb",)),
        ({"w.ipynb": WORK, "copy.ipynb": WORK, "Untitled.ipynb": ipynb("")}, ()),
    ],
)
def test_the_work_is_told_from_what_lies_beside_it(files, passed_over):
    chosen = selection.choose(files, FOUR)
    assert (chosen.saved, chosen.passed_over) == (WORK, passed_over)


@pytest.mark.parametrize("other", ["d = 1", "a = b = 2"])
def test_a_second_part_or_version_is_not_taken_for_notes(other):
    files = {"x.ipynb": WORK, "y.ipynb": ipynb(other)}
    pytest.raises(Unusable, selection.choose, files, FOUR).match("Any of these")


def test_what_was_passed_over_is_told_to_staff_and_student(tmp_path):
    course = kit.make_course(tmp_path)
    files = {"hw.ipynb.txt": ipynb(kit.DOUBLE, kit.ANSWER), "lecture.ipynb": ipynb("x = 1")}
    kit.write(course / "class/ana.tar.gz", tarred(files))
    done = kit.autograder("grade", "hw", "class", cwd=course)
    assert "came with `lecture.ipynb`, which was not graded" in done.stdout + done.stderr
    assert kit.grades(course / "results/hw")["ana"]["total"] == "3"
    assert "lecture.ipynb" in (course / "results/hw/feedback/ana.html").read_text()


def test_a_script_is_a_helper_only_if_the_notebook_uses_every_one(tmp_path):
    files = {"a/work.ipynb": ipynb("from b import answer"), "a/b.py": CODE}
    assert read(tmp_path, files, "a") == {"a": ["from b import answer"]}
    assert set(read(tmp_path, {"a/c.py": CODE}, "a")) == {"work", "b", "c"}


def test_a_file_named_after_the_assignment_does_not_swallow_its_class(tmp_path):
    files = {"hw.ipynb": ipynb("from b import answer"), "b.py": CODE, "c.py": CODE}
    assert set(read(tmp_path / "scripts", files)) == {"hw", "b", "c"}
    assert set(read(tmp_path / "notebooks", {"hw.ipynb": GOOD, "hw_b.ipynb": GOOD})) == {
        "hw",
        "hw_b",
    }


def test_a_link_on_the_command_line_keeps_its_name(tmp_path):
    (tmp_path / "a.ipynb").symlink_to(kit.write(tmp_path / "store/123", GOOD))
    assert read(tmp_path, {}, "a.ipynb") == {"a": [CODE]}


def test_two_students_of_one_name_are_not_guessed_between(tmp_path):
    files = {"x/a.ipynb": GOOD, "y/a.ipynb": ipynb("answer = 1")}
    assert read(tmp_path, files, "x/a.ipynb", "y/a.ipynb") == {"a": Status.SEVERAL_NOTEBOOKS}


def test_nothing_to_grade_is_an_error(tmp_path):
    pytest.raises(UserError, read, tmp_path, {}).match("no submissions")
    pytest.raises(UserError, read, tmp_path, {}, "gone").match("does not exist")
