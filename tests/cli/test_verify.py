import kit
from kit import autograder

SOLVED = "# %% [raw]\n# # BEGIN SOLUTION\n\n# %%\nanswer = 6 * 7 + 0 * 1  # SOLUTION\n\n# %% [raw]\n# # END SOLUTION"
MASTER = kit.MASTER.replace(f"# %%\n{kit.ANSWER}", SOLVED)
SOUND = {
    "reference/hw/right/double/times.py": "double = lambda x: 2 * x",
    "reference/hw/mistakes/double/square.py": '"""Twice, not squared."""\ndouble = lambda x: x * x',
    "reference/hw/mistakes/double/fixed.py": '"""Not always six."""\ndouble = lambda x: 6',
    "reference/hw/unlisted/double/zero.py": "double = lambda x: 0",
}


def verify(root, files, tests=kit.TESTS, master=MASTER, then=None):
    kit.make_course(root, tests, master)
    for name, text in files.items():
        kit.write(root / name, text)
    autograder("release", cwd=root)
    for name, text in (then or {}).items():
        kit.write(root / name, text)
    return autograder("verify", cwd=root)


def test_a_sound_assignment_is_proved(tmp_path):
    done = verify(tmp_path, SOUND)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.splitlines()[:5] == [
        "hw",
        "  double",
        "    fixed: caught by test_large",
        "    square: caught by test_small, test_large",
        "    zero: caught by test_small, test_large",
    ]


def test_each_kind_of_flaw_is_named(tmp_path):
    files = SOUND | {
        "reference/hw/right/double/wrong.py": "double = lambda x: 3",
        "reference/hw/mistakes/answer/harmless.py": '"""No harm."""\nanswer = 42.0',
        "reference/hw/mistakes/answer/mute.py": "answer = 1",
        "reference/hw/mistakes/double/twin.py": '"""The same again."""\ndouble = lambda x: x**2',
        "reference/hw/unlisted/double/six.py": "double = lambda x: min(2 * x, 6)",
    }
    tests = (
        kit.TESTS
        + '@pytest.mark.question("answer")\ndef test_idle(reference): assert reference.answer\n'
    )
    master = f"{MASTER}\n# %%\nanswer = 6 * 7 + 0 * 1\n"
    then = {
        "assignments/hw/prices.csv": "stale",
        "assignments/hw/copy.py": tests,
        "assignments/hw/old.ipynb": kit.ipynb("answer = 42  # SOLUTION"),
    }
    done = verify(tmp_path, files, tests, master, then)
    assert done.returncode == 1
    for fault in [
        "The handout's prices.csv is out of date. Run `autograder release`.",
        "The handout's copy.py holds a test from test_hw.py",
        "The handout's hw.ipynb holds the solution in cell",
        "The handout's old.ipynb has a solution that was not removed.",
        "test_hw.py::test_idle passes an empty notebook",
        "test_hw.py::test_answer gives points to the untouched handout.",
        "right/double/wrong.py fails test_hw.py::test_small: Got 3, expected 6.",
        "mistakes/answer/harmless.py loses no points.",
        "mistakes/answer/mute.py has no docstring to be its hint.",
        "mistakes/double/twin.py does not get its own hint.",
        'unlisted/double/six.py is not a listed mistake, yet gets the hint "Not always six."',
    ]:
        assert f"NOT PROVED. {fault}" in done.stdout


def test_changes_that_the_tests_miss_are_shown_and_fail_nothing(tmp_path):
    loop = "    while x > 9:  # SOLUTION\n        x -= 1\n    return x + x  # SOLUTION"
    master = MASTER.replace("    return x + x  # SOLUTION", loop)
    tests = kit.TESTS.replace("integers(1000, 10**9)", "integers(3, 8)")
    done = verify(tmp_path, {}, tests, master)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "survivor in cell 4:\n      - x -= 1\n      + x += 1\n" in done.stdout
    assert "+ while x < 9" not in done.stdout  # which never ends, and so is caught
    assert "  double\n    small changes: 2 of 6 caught\n" in done.stdout


def test_tests_that_do_not_fit_the_solution_are_named(tmp_path):
    public = "# %% [raw]\n# # BEGIN TESTS\n\n# %%\nassert answer == 7\n\n# %% [raw]\n# # END TESTS"
    master = MASTER.replace(SOLVED, f"{SOLVED}\n\n{public}").replace(
        "name: answer", "name: answer\n# points: 0"
    )
    said = verify(tmp_path, {}, kit.TESTS.replace('"double"', '"doubel"'), master).stdout
    assert "The reference fails a public check of `answer`" in said
    assert "The solution has no question `doubel`. Did you mean `double`?" in said
    assert "`double` has no tests." in said


def test_a_test_that_holds_by_luck_is_found_by_another_seed(tmp_path):
    lucky = f"""
@pytest.mark.question("answer")
def test_lucky(student, rng):
    import pathlib
    first = pathlib.Path("{tmp_path}/first")
    draw = str(rng.random())
    if not first.exists(): first.write_text(draw)
    assert student.answer == 42 and draw == first.read_text()
"""
    done = verify(tmp_path, {}, kit.TESTS + lucky)
    assert f"With `seed: {kit.SEED + 1}`: The reference fails test_hw.py::test_lucky" in done.stdout


def test_a_test_that_times_the_reference_is_refused(tmp_path):
    timed = """
from time import perf_counter as now

def seconds(function):
    start = now()
    function(1)
    return now() - start

@pytest.mark.question("double")
def test_quick(student, reference):
    assert student.double(1) == 2 and seconds(student.double) < 100 + seconds(reference.double)

@pytest.mark.question("double")
def test_alone(student):
    assert student.double(1) == 2 and seconds(student.double) < 100
"""
    done = verify(tmp_path, {}, kit.TESTS + timed)
    assert "NOT PROVED. test_hw.py::test_quick reads a clock and uses the reference" in done.stdout
    assert (done.returncode, done.stdout.count("NOT PROVED")) == (1, 1)
