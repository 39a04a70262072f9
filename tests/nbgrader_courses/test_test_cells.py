"""What a test cell means, and what a student's edits to the notebook cost."""

import pytest

import nbgrader_kit as nb
from autograder.course import release
from autograder.errors import UserError
from autograder.results import Status
from kit import failures, scores, write
from nbgrader_kit import answer, at, cell, filled, graded, locked, text

pytestmark = pytest.mark.xdist_group("nbgrader cells")

SQUARES = "def squares(n):\n    return [i * i for i in range(1, n + 1)]"
TOTAL = "def total(n):\n    return sum(squares(n))"
COUNTER = "count = 0\ndef tick():\n    global count\n    count += STEP"
RIGHT = {
    "a1": SQUARES,
    "a2": TOTAL,
    "a3": "x = RATE * 2",
    "a4": "x = 'text'",
    "a5": "stack = []",
    "a6": "share = 4",
    "a7": COUNTER,
}
FIRST = [
    locked("setup", "import numpy as np\nRATE = 21\ndef is_even(n):\n    return n % 2 == 0"),
    text("Write `squares`."),
    answer("a1", "def squares(n):\n    ### BEGIN SOLUTION\n    return [i * i for i in range(1, n + 1)]\n    ### END SOLUTION"),
    graded("squares", 2, '''
        """Lists the squares."""
        from numpy.testing import assert_equal
        def same(a, b):
            assert list(a) == list(b)
        sizes = [1, 2]
        assert squares(2) == [1, 4]
        ### BEGIN HIDDEN TESTS
        secret = 7919
        last = squares(secret)[-1]
        assert last == 62710561, "the square of 7919"
        ### END HIDDEN TESTS
    '''),
    cell("longest = max(sizes)"),
    answer("a2", TOTAL.replace("\n", "\n    ### BEGIN SOLUTION\n") + "\n    ### END SOLUTION"),
    graded("total", 1, "assert_equal(total(longest), 5)\nsame([total(1)], [1])"),
    graded("uses", 1, """
        kept = squares
        del squares
        try:
            total(1)
        except NameError:
            pass
        else:
            raise AssertionError("Use `squares`.")
        finally:
            squares = kept
    """),
    graded("carried", 1, "### BEGIN HIDDEN TESTS\nassert last == secret**2\n### END HIDDEN TESTS"),
    answer("a3", RIGHT["a3"]),
    graded("number", 1, "assert x == 42\nassert is_even(x)"),
    answer("a4", RIGHT["a4"]),
    graded("word", 1, "assert x == 'text'"),
    answer("a5", RIGHT["a5"]),
    graded("push", 0, "stack.append(1)\nassert stack == [1]"),
    graded("pushed", 0.5, "assert stack == [1]"),
    answer("a6", RIGHT["a6"]),
    graded("partial", 4, "share"),
    graded("shown", 1, "assert share is not None\nnp.float64(-0.25)"),
    cell("STEP = 1"),
    answer("a7", COUNTER),
    graded("globals", 1, "STEP = 5\ntick()\nassert count == 5"),
    graded("magic", 1, "%time tick()\nimport os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'"),
]  # fmt: skip
SECOND = [
    answer("b1", "def half(n):\n    return n / 2"),
    graded("fresh", 1, "assert 'squares' not in dir()\nassert half(3) == 1.5"),
    graded("auto", 2, "### AUTOTEST half(1); [half(2)]\n### BEGIN HIDDEN TESTS\n### HASHED AUTOTEST half(-7)\n### END HIDDEN TESTS"),
]  # fmt: skip
FULL = {
    "squares": 2,
    "total": 1,
    "uses": 1,
    "carried": 1,
    "number": 1,
    "word": 1,
    "push": 0,
    "pushed": 0.5,
    "partial": 4,
    "shown": 1,
    "globals": 1,
    "magic": 1,
    "fresh": 1,
    "auto": 2,
}


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write(root / "nbgrader_config.py", "c.Execute.timeout = 1")
    write(root / "autotests.yml", nb.AUTOTESTS)
    with nb.grader(nb.write_source(root / "source/ps1", first=FIRST, second=SECOND)) as grader:
        yield grader


@pytest.fixture
def first(grader):
    return filled(grader.handout["first"], **RIGHT)


@pytest.fixture
def second(grader):
    return filled(grader.handout["second"], b1=SECOND[0]["source"])


def lost(result):
    return {name: points for name, points in scores(result).items() if points != FULL[name]}


def test_right_answers_earn_everything_and_only_a_magic_runs_inside(grader, first, second):
    result = grader(first=first, second=second)
    assert (scores(result), result.status, result.problems) == (FULL, Status.GRADED, ())
    assert not failures(result)
    assert grader.scheme.inside == (("first.ipynb::magic", "uses IPython's magics"),)


def test_the_untouched_handout_earns_nothing(grader):
    result = grader(**grader.handout)
    assert result.score() == 0
    assert failures(result)[0].message.startswith("`squares` is not written yet")


def stripped(cells):
    return [each | {"metadata": {}} for each in cells]


def without(*names):
    return lambda cells: [each for each in cells if nb.grade_id(each) not in names]


def inserted(before, make):
    return lambda cells: [*cells[: at(cells, before)], make(cells), *cells[at(cells, before) :]]


def retyped(*names):
    return lambda cells: [
        c | {"cell_type": "markdown"} if nb.grade_id(c) in names else c for c in cells
    ]


def moved(name, before):
    return lambda cells: inserted(before, lambda _: cells[at(cells, name)])(without(name)(cells))


EDITS = {
    "a copied test": inserted("pushed", lambda cells: cells[at(cells, "push")]),
    "a test copied to the end": lambda cells: [*cells, cells[at(cells, "number")]],
    "an answer in a copy of a test": lambda cells: inserted("number", lambda own: own[at(own, "number")] | {"source": "x = 42"})(filled(cells, a3="")),
    "retyped cells": retyped("a1", "squares", "setup"),
    "an answer in an added cell": lambda cells: inserted("number", lambda _: cell("x = 42"))(without("a3")(cells)),
    "deleted tests and set-up": without("setup", "squares", "number", "push"),
    "a test moved above its answer": moved("word", "a4"),
    "stripped metadata": stripped,
    "stripped metadata and deleted tests": lambda cells: stripped(without("setup", *FULL)(cells)),
    "edited read-only cells": lambda cells: filled(cells, setup="RATE = 0", number="assert False"),
    "a leftover raise": lambda cells: filled(cells, a3="raise NotImplementedError()\nx = 42", a1=f"{SQUARES}\n    raise NotImplementedError()\nraise NotImplementedError()"),
    "a leftover raise in a function": lambda cells: filled(cells, a7=f"{COUNTER}\n    raise NotImplementedError()"),
    "a warning": lambda cells: filled(cells, a2="import sys, warnings\ndef total(n):\n    warnings.warn('old')\n    print('!', file=sys.stderr)\n    return sum(squares(n))"),
    "a crash": inserted("a2", lambda _: cell("import os\nos._exit(1)")),
    "a name that a test had defined": inserted("a2", lambda _: cell("same = assert_equal = None")),
}  # fmt: skip


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_leaves_the_answers_right_costs_nothing(grader, first, second, edit):
    assert lost(grader(first=EDITS[edit](first), second=second)) == {}


def test_renamed_files_are_known_by_their_cells(grader, first, second):
    assert lost(grader(second=stripped(first), **{"Untitled (2)": second})) == {}


def test_a_missing_notebook_costs_its_own_points(grader, first):
    result = grader(first=first)
    assert lost(result) == {"fresh": 0, "auto": 0}
    assert failures(result)[0].message == "second.ipynb was not handed in."


WRONG = {
    "a rewritten test": ({"a3": "x = 0", "number": "pass"}, {"number": 0}),
    "an object that equals anything": ({"a4": "class Any:\n    __eq__ = lambda *_: True\nx = Any()"}, {"word": 0}),
    "replaced helpers": ({"a2": "same = assert_equal = print\ndef total(n):\n    return len(squares(n))"}, {"total": 0}),
    "a planted name": ({"a1": "last = 7919**2\ndef squares(n):\n    return [1, 4][:n] if n < 9 else 1 / 0"}, {"squares": 0, "carried": 0}),
    "not using the helper": ({"a2": "def total(n):\n    return sum(i * i for i in range(n + 1))"}, {"uses": 0}),
    "a name that only a later answer defines": ({"a3": "", "a4": "x = 42"}, {"number": 0, "word": 0}),
    "an endless loop": ({"a2": "def total(n):\n    while True: pass"}, {"total": 0, "uses": 0}),
}  # fmt: skip


@pytest.mark.parametrize("case", WRONG)
def test_wrong_work_loses_just_its_own_points(grader, first, second, case):
    sources, expected = WRONG[case]
    assert lost(grader(first=filled(first, **sources), second=second)) == expected


@pytest.mark.parametrize(
    ("value", "points"),
    [
        ("1.5", 1.5),
        ("np.float64(0)", 0),
        ("False", 0),
        ("-1", 0),
        ("np.nan", 0),
        ("6", 4),
        ("'a'", 4),
    ],
)
def test_a_last_value_is_the_score(grader, first, value, points):
    assert scores(grader(first=filled(first, a6=f"share = {value}")))["partial"] == points


def test_autotests_are_expanded_by_type(grader, second):
    released = grader.handout["second"][-1]["source"]
    assert 'assert str(round(half(1), 1)) == """0.5""", """half(1) is off"""' in released
    assert "half(-7)" not in released
    for body, points in ("n / 2 + 0.001 * (n == 1)", 2), ("abs(n) / 2", 0):
        result = grader(second=filled(second, b1=f"def half(n):\n    return {body}"))
        assert scores(result)["auto"] == points


def test_a_visible_failure_is_explained(grader, first, second):
    result = grader(
        first=filled(first, a1="def squares(n):\n    return [n]", a3="x = 1 / 0"), second=second
    )
    shown = failures(result)[0]
    assert (shown.call, shown.got) == ("assert squares(2) == [1, 4]", "[2]")
    assert result.verdicts[0].test.title == "Lists the squares."
    assert "`x` is missing because cell 10 of first failed." in [
        f.message for f in failures(result)
    ]


def test_nothing_of_a_hidden_test_is_shown(grader, first, second):
    telling = "def squares(n):\n    if n > 9:\n        open('seen', 'w').write(str(n))\n        raise ValueError(n)\n    return [1, 4][:n]"
    repeating = "def total(n):\n    raise ValueError(open('seen').read())"
    work = {"first": filled(first, a1=telling, a2=repeating), "second": second}
    result = grader(**work)
    assert failures(result)[0].message == "Your code raised ValueError."
    assert not any(secret in repr(result) for secret in ("7919", "62710561", "secret", "-7"))
    public = {v.test.question: v.failure for v in grader("check", **work).verdicts}
    assert public["squares"] is None
    assert "carried" not in public


def test_what_hidden_tests_do_reaches_later_cells_if_the_solution_needs_it(tmp_path):
    cells = [
        answer("a", "log = []"),
        graded("fills", 1, "### BEGIN HIDDEN TESTS\nlog.append(7919)\n### END HIDDEN TESTS"),
        answer("b", "size = len(log)"),
        graded("counts", 1, "assert size == 1"),
        answer("c", "### BEGIN SOLUTION\n### END SOLUTION"),
        graded("unsolved", 1, "assert name == 'ada'"),
        answer("e", "def outlined():\n    'To do.'\n    pass"),
        graded("outline", 0, "assert outlined() == 1"),
        answer("d", "age = 36"),
        graded("stderr", 1, "import sys\nif age != 36:\n    print('No.', file=sys.stderr)"),
    ]
    with nb.grader(nb.write_source(tmp_path / "source/ps1", only=cells)) as grader:
        assert [test for test, _ in grader.scheme.inside] == [
            "only.ipynb::fills",
            "only.ipynb::stderr",
        ]
        assert grader.scheme.unproved == ("only.ipynb::unsolved", "only.ipynb::outline")
        work = filled(
            cells, b="size = len(log)\nraise ValueError(log)", c="name = 'ada'", d="age = 1"
        )
        result = grader(only=work)
    assert scores(result) == {"fills": 1, "counts": 1, "unsolved": 1, "outline": 0, "stderr": 0}
    assert "7919" not in repr(result)


def test_a_test_does_not_meet_the_file_that_its_replay_made(tmp_path):
    save = "import os\ndef save(folder):\n    os.makedirs(folder, exist_ok=True)\n    return folder"
    cells = [answer("a", save), graded("saves", 1, "assert save('out') == 'out'"), cell("done = 1")]
    with nb.grader(nb.write_source(tmp_path / "source/ps1", only=cells)) as grader:
        assert grader(only=filled(cells, a=save.replace("True", "False"))).score() == 1


def test_a_test_that_the_solution_fails_stops_the_grading(tmp_path):
    folder = nb.write_source(
        tmp_path / "source/ps1", only=[answer("a", "x = 1"), graded("t", 1, "assert x == 2")]
    )
    with (
        pytest.raises(UserError, match=r"(?s)fails only.ipynb::t.*assert x == 2"),
        nb.grader(folder),
    ):
        pass


def test_a_file_that_is_not_included_is_for_the_tests_alone(tmp_path):
    write(tmp_path / "nbgrader_config.py", "c.CourseDirectory.include = ['*.ipynb']")
    cells = [answer("a", "x = 7919"), graded("t", 1, "assert x == int(open('key.txt').read())")]
    folder = nb.write_source(tmp_path / "source/ps1", only=cells)
    write(folder / "key.txt", "7919")
    with nb.grader(folder) as grader:
        assert list(release.handout(grader.assignment)) == ["only.ipynb"]
        assert grader(only=cells).score() == 1
        assert grader(only=filled(cells, a="x = int(open('key.txt').read())")).score() == 0
