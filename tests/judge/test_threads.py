"""A notebook with threads cannot be forked, and is still run once if it is right."""

import pytest

import kit
from kit import messages, scores

NAMES = [f"q{n}" for n in range(5)]
THREAD = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(int).result()"
ANSWERS = {name: f"def {name}(): return pool.submit(len, items).result()" for name in NAMES}
TESTS = "".join(
    f"@pytest.mark.question('{name}')\ndef test_{name}(student): assert student.{name}() == 1\n"
    for name in NAMES
)


def cells(first="items = [0]", **changed):
    answers = (ANSWERS | changed).items()
    return [THREAD, first, *(f"{code}\ngrader.check('{name}')" for name, code in answers)]


def master(**changed):
    answers = (kit.question(name, code) for name, code in (ANSWERS | changed).items())
    return f"# %%\n{THREAD}\nitems = [0]\n\n" + "".join(answers)


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    with kit.grader(kit.make_course(tmp_path_factory.mktemp("course"), TESTS, master())) as grade:
        yield grade


def test_right_work_is_run_once(tmp_path):
    """The tests note which process answered them."""
    log = tmp_path / "pids"
    tests = TESTS.replace("== 1", f"== 1; open({str(log)!r}, 'a').write(f'{{student.pid}} ')")
    pid = "import os; pid = os.getpid()"
    with kit.grader(
        kit.make_course(tmp_path / "course", tests, f"# %%\n{pid}\n{master()}")
    ) as grade:
        result = grade(pid, "raise ValueError(pid)", *cells())
    pids = log.read_text().split()
    solution, student = pids[: len(NAMES)], pids[len(NAMES) :]
    assert (result.score(), len(set(solution)), len(student)) == (len(NAMES), 2, len(NAMES))
    assert [f"ValueError: {each}" for each in set(student)] == messages(result)


@pytest.mark.parametrize(
    ("last", "shown"),
    [
        ("raise ValueError(seen)", ["ValueError: []"]),
        ("assert not seen", []),
        ("if seen: __import__('os')._exit(0)", []),
        (
            "open(f'{len(seen)}.csv')",
            ["FileNotFoundError: [Errno 2] No such file or directory: '0.csv'"],
        ),
    ],
)
def test_what_tests_leave_behind_is_in_no_message(grade, last, shown):
    spy = "seen = []\ndef q1(): return seen.append('tested') or 1"
    result = grade(*cells(q1=spy), last)
    assert (result.score(), messages(result)) == (len(NAMES), shown)
    assert not any("1.csv" in note.subject for note in result.notes)


def test_questions_in_another_order_are_each_tested_at_their_own_check(grade):
    thread, first, *answers = cells()
    assert grade(thread, first, *answers[::-1], "del items").score() == len(NAMES)


@pytest.mark.parametrize(
    ("answer", "points"),
    [
        ("def q1(): return items.append(0) or 1", 1),
        ("def q1(): return items.append(0)", 0),
        ("def q1(): __import__('os')._exit(0)", 0),
    ],
)
def test_what_one_question_s_tests_do_costs_no_other_question(grade, answer, points):
    assert scores(grade(*cells(q1=answer))) == dict.fromkeys(NAMES, 1) | {"q1": points}


def test_a_solution_whose_tests_disturb_each_other_is_proved(tmp_path):
    disturbing = master(q1="def q1(): return items.append(0) or 1")
    with kit.grader(kit.make_course(tmp_path, TESTS, disturbing)) as grade:
        assert grade(*cells()).score() == len(NAMES)
