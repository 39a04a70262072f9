"""A notebook with threads cannot be forked, and is still run twice at most if it is right."""

import pytest

import kit
from kit import scores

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


def test_right_work_is_run_twice(tmp_path):
    """The tests note which process answered them."""
    log = tmp_path / "pids"
    tests = TESTS.replace("== 1", f"== 1; open({str(log)!r}, 'a').write(f'{{student.pid}} ')")
    pid = "import os; pid = os.getpid()"
    with kit.grader(
        kit.make_course(tmp_path / "course", tests, f"# %%\n{pid}\n{master()}")
    ) as grade:
        assert grade(pid, *cells()).score() == len(NAMES)
    pids = log.read_text().split()
    solution, student = pids[: len(NAMES)], pids[len(NAMES) :]
    assert (len(set(solution)), len(student), len(set(student))) == (2, len(NAMES), 2)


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
