"""Source notebooks, nbgrader_config.py and `submitted`, with no notebook run."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbgrader_kit as nb
from autograder.alignment import align
from autograder.course.formats.nbgrader import handout
from autograder.course.locate import locate
from autograder.errors import UserError
from autograder.judge.execution.leftovers import without_leftovers
from autograder.lms.systems import READERS
from autograder.results import Status
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import discover
from autograder.submissions.nbgrader_folders import moment
from kit import write, zipped
from nbgrader_kit import answer, cell, filled, graded, task, text, written

FIRST = [
    text("Set `x`."),
    answer("x", "x = 1"),
    graded("t", 1, "assert x\n### BEGIN HIDDEN TESTS\nassert x == 1\n### END HIDDEN TESTS"),
    text("Why?"),
    written("why", 2, "Since it is odd."),
    written("how", 1, "By counting."),
    task("plot", 3, "Plot it.\nBEGIN MARK SCHEME\n- +3: Has labels ![](attachment:key.png)\nEND MARK SCHEME") | {"attachments": {"key.png": {"image/png": "AAAA"}}},
    text("The end."),
]  # fmt: skip
SECOND = [answer("y", "y = 2"), graded("u", 1, "assert y == 2")]


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nb.write_source(tmp_path / "source/ps1", first=FIRST, second=SECOND, notes=[text("No points.")])
    return tmp_path


def released():
    made = handout.notebooks(locate("source/ps1").master, {})
    return {name.removesuffix(".ipynb"): nb.cells_of(content) for name, content in made.items()}


def chosen(**notebooks):
    files = {
        f"{n}.ipynb": each if type(each) is bytes else nb.notebook(each)
        for n, each in notebooks.items()
    }
    return selection.choose(files, locate("source/ps1").signature)


def test_the_handout_has_no_secret(course):
    made = handout.notebooks(locate("source/ps1").master, {})
    assert sorted(made) == ["first.ipynb", "notes.ipynb", "second.ipynb"]
    assert not any(
        secret in made["first.ipynb"] for secret in (b"x = 1", b"== 1", b"odd", b"labels", b"AAAA")
    )
    assert "Has labels" in locate("source/ps1").master.locator.parts["plot"].solution


def test_old_metadata_is_read(course):
    old = [
        {"grade": True, "grade_id": "a", "points": "1.5"},
        {"grade": True, "grade_id": "b", "points": ""},
        {},
        {"remove": True},
    ]
    nb.write_source(
        course / "source/old",
        only=[cell("pass") | {"metadata": {"nbgrader": each}} for each in old],
    )
    assert locate("source/old").master.questions == {
        "a": {"points": 1.5, "manual": False},
        "b": {"points": 0, "manual": False},
    }


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([answer("a", "# BEGIN SOLUTION\nx = 1"), *SECOND], "cell 1: `BEGIN SOLUTION` has no `END SOLUTION`"),
        ([graded("t", "many", "pass")], "'many' is not a number of points"),
        ([*SECOND, SECOND[1]], "two graded cells have the ID `u`"),
        ([graded("t", 1, "# AUTOTEST x")], "there is no autotests.yml"),
        ([text("Nothing.")], "has a cell that nbgrader grades"),
    ],
)  # fmt: skip
def test_a_fault_in_the_source_is_named(course, cells, message):
    nb.write_source(course / "source/bad", only=cells)
    with pytest.raises(UserError, match=message):
        locate("source/bad")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("c.Autograde.autograde_preprocessors.append('Mine')", "sets `Autograde.autograde_preprocessors`"),
        ("c.AssignLatePenalties.plugin_class = 'late.Mine'", "sets `AssignLatePenalties.plugin_class`"),
        ("c.ExecutePreprocessor.allow_errors = False", "sets `ExecutePreprocessor.allow_errors`"),
        ("c.CourseDirectory.db_url = 'postgresql://db/grades'", "`CourseDirectory.db_url`"),
        ("c.ClearSolutions.text_stub = 3", "`ClearSolutions.text_stub`: 3 will not do"),
        ("import not_installed", "cannot be run: ModuleNotFoundError"),
    ],
)  # fmt: skip
def test_a_setting_that_cannot_be_followed_is_refused(course, line, message):
    write(course / "nbgrader_config.py", line)
    with pytest.raises(UserError, match=message):
        locate("source/ps1")


def test_the_students_copy_is_not_taken_for_the_source(course):
    nb.write_source(course / "release/ps1", **released())
    with pytest.raises(UserError, match="with no hidden tests. Give source/ps1"):
        locate("release/ps1")


def test_settings_are_honoured(course):
    lines = (
        "CourseDirectory.root = '/elsewhere'",
        "ExecutePreprocessor.timeout = 90",
        "CourseDirectory.ignore.append('*.key')",
        "Autograde.exclude_overwriting = {'ps1': ['mine.py']}",
    )
    write(course / "nbgrader_config.py", "\n".join(f"c.{line}" for line in lines))
    for name in "answers.key", "data/a.csv", "mine.py", "drafts/first.ipynb", "gradebook.db":
        write(course / "source/ps1" / name, "1")
    assignment = locate("source/ps1")
    assert (assignment.limits.seconds, list(assignment.data)) == (90, ["data/a.csv"])


def senders(*paths):
    found = discover(list(paths), locate("source/ps1").signature, None, READERS)
    return {each.student: sorted(str(entry.path) for entry in each.entries) for each in found}


def test_submitted_is_read_however_it_is_given(course):
    names = (
        "ada/ps1/first.ipynb",
        "ada/ps1/timestamp.txt",
        "ada/ps2/first.ipynb",
        "bo/ps2/first.ipynb",
        "cy/first.ipynb",
    )
    files = {f"submitted/{name}": nb.notebook(FIRST) if "ipynb" in name else b"?" for name in names}
    for name, content in files.items():
        write(course / name, content)
    ada, both = {"ada": ["first.ipynb"]}, {"ada": ["first.ipynb"], "cy": ["first.ipynb"]}
    folder = course / "submitted"
    assert senders(folder) == senders(*folder.iterdir()) == both
    assert senders(write(course / "all.zip", zipped(files))) == both
    assert senders(folder / "ada") == senders(folder / "ada/ps1") == ada
    assert senders(folder.rename(course / "copy")) == both


def test_one_students_notebooks_are_not_taken_for_a_class(course):
    folder = nb.write_source(course / "ada", first=FIRST, second=SECOND)
    assert senders(folder) == {"ada": ["first.ipynb", "second.ipynb"]}


def test_another_directory_structure(course):
    write(
        course / "nbgrader_config.py",
        "c.CourseDirectory.directory_structure = '{nbgrader_step}/{assignment_id}/{student_id}'\nc.CourseDirectory.student_id_exclude = 'test'",
    )
    for name in "ps1/ada", "ps1/test", "ps2/bo":
        nb.write_source(course / "submitted" / name, first=FIRST)
    assert senders(course / "submitted") == {"ada": ["first.ipynb"]}


@pytest.mark.parametrize(
    "stamp",
    [
        "18:00:00",
        "18:00:00.000000 UTC\n",
        "12:00:00 America/Chicago",
        "19:00:00 +0100",
    ],
)
def test_a_timestamp_in_any_zone(stamp):
    assert moment(f"2027-03-05 {stamp}") == datetime(2027, 3, 5, 18, tzinfo=UTC)


@pytest.mark.parametrize(("name", "hour"), [("PDT", 8), ("PST", 9)])
def test_a_zones_short_name_is_read_by_the_exchanges_zone(course, name, hour):
    write(course / "nbgrader_config.py", "c.Exchange.timezone = 'America/Los_Angeles'")
    folder = nb.write_source(course / "submitted/ada/ps1", first=FIRST)
    write(folder / "timestamp.txt", f"2027-11-07 01:30:00.000000 {name}")
    (found,) = discover([course / "submitted"], locate("source/ps1").signature, None, READERS)
    assert found.source.time == datetime(2027, 11, 7, hour, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "written", ["", "soon", "2027-03-05 18:00:00 Nowhere", "0001-01-01 00:00:00 +0100"]
)
def test_a_timestamp_that_is_unclear_is_not_guessed(written):
    assert moment(written) is None


def test_the_copy_with_work_in_it_is_graded(course):
    blank = released()
    work = chosen(**blank, **{"second-Copy1": filled(blank["second"], y="y = 3")})
    assert "y = 3" in work.notebook.sources
    assert len(json.loads(work.saved)["cells"]) == len(work.notebook.cells)


def test_a_name_decides_between_notebooks_that_are_nearly_the_same(course):
    longer = [*FIRST, answer("z", "z = 1")]
    nb.write_source(course / "source/ps1", second=longer)
    work = chosen(first=[*FIRST, cell("z = 0")], second=longer)
    assert work.notebook.files == {"first", "second"}


def test_files_that_cannot_be_graded_get_no_score(course):
    other = [answer("z", "z = 1"), graded("v", 1, "assert z")]
    twins = {name: filled(SECOND, y=f"y = {name!r}") for name in "ab"}
    cases = {
        Status.WRONG_ASSIGNMENT: {"first": other},
        Status.UNREADABLE: {"first": FIRST, "second": b'{"cells": ['},
        Status.SEVERAL_NOTEBOOKS: twins,
    }
    for status, notebooks in cases.items():
        with pytest.raises(Unusable) as raised:
            chosen(**notebooks)
        assert raised.value.status is status


def test_written_answers_are_found_and_only_untouched_ones_score_0(course):
    blank, locator = released()["first"], locate("source/ps1").master.locator

    def read(cells):
        notebook = chosen(first=cells).notebook
        found = locator.answers(notebook, ["why", "how", "plot"])
        return {q: [c.source for c in own] for q, own in found.items()}, locator.unanswered(
            notebook
        )

    assert read(blank)[1] == ("why", "how")
    assert locator.unanswered(chosen(second=SECOND).notebook) == ("why", "how", "plot")
    answered = filled([*blank[:-1], cell("draw()"), blank[-1]], how="Mine.")
    assert read(answered) == ({"why": [], "how": ["Mine."], "plot": ["draw()"]}, ("why",))
    found, unanswered = read(
        [each | {"metadata": {}} for each in filled(blank, why="A.", how="B.")]
    )
    assert (found["why"], found["how"], unanswered) == (["A.", "B."], ["A.", "B."], ())
    found, unanswered = read([*blank[:4], text("In a new cell."), *blank[4:]])
    assert (found["why"], unanswered) == (["In a new cell."], ("how",))


STUB = "def f(x):\n    check(x)\n    # YOUR CODE HERE\n    raise NotImplementedError()"


@pytest.mark.parametrize(
    ("source", "is_removed"),
    [
        (STUB, False),
        (STUB.replace("YOUR CODE HERE", "I gave up"), False),
        (STUB + "\n    return x", True),
        (STUB.replace("# YOUR CODE HERE", "x.sort()").replace("\n", "\r\n"), True),
        ("if x:\n    y = 1\n    raise NotImplementedError()", False),
        ("raise NotImplementedError('Write this')\n%time y = 1", True),
    ],
)
def test_a_raise_is_removed_only_beside_an_answer(source, is_removed):
    assert ("raise" not in without_leftovers(source, STUB, in_functions=True)) is is_removed


def heaviest(candidates, first=0):
    if not candidates:
        return 0
    own = (
        weight + heaviest(candidates[1:], n + 1)
        for n, weight in candidates[0].items()
        if n >= first
    )
    return max([heaviest(candidates[1:], first), *own])


@given(st.lists(st.dictionaries(st.integers(0, 4), st.integers(1, 9)), max_size=5))
def test_an_alignment_keeps_order_and_is_the_heaviest(candidates):
    pairs = align(candidates, 5)
    assert list(pairs) == sorted(pairs)
    assert list(pairs.values()) == sorted(set(pairs.values()))
    assert sum(candidates[second][first] for first, second in pairs.items()) == heaviest(candidates)
