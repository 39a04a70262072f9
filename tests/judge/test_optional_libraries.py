"""Values of libraries that the grader does not depend on. Each test runs where its library is."""

import importlib.util

import pytest

import kit

# The library, the solution, a wrong answer, and what the test asserts beyond `assert_close`.
CASES = [
    ("polars", "value = lib.DataFrame({'a': [1, None], 'b': ['x', 'y']}).sort('b')", "value = value.head(1)", "assert student.value.sort('a').equals(reference.value.sort('a'))"),
    ("torch", "w = lib.ones(2, requires_grad=True)\nvalue = 3 * w", "value = 4 * w", "assert isinstance(student.value, lib.Tensor); student.value.sum().backward(); assert student.w.grad.tolist() == [3, 3]"),
    ("datascience", "value = lib.Table().with_columns('a', [1, 2])\nrows = lambda t: t.num_rows", "value = value.take(0)", "assert type(student.value) is lib.Table and student.rows(student.value.take(0)) == 1"),
    ("babypandas", "value = lib.DataFrame().assign(a=[1, 2])", "value = value.take([0])", "assert (student.value.get('a') - 1).iloc[1] == 1"),
]  # fmt: skip


@pytest.mark.parametrize(("library", "right", "wrong", "check"), CASES, ids=[c[0] for c in CASES])
def test_a_value_comes_back_as_data(tmp_path, library, right, wrong, check):
    if not importlib.util.find_spec(library):
        pytest.skip(f"{library} is not installed")
    head = f"import {library} as lib\n"
    test = f"@pytest.mark.question('q')\ndef test_a(student, reference):\n    assert_close(student.value, reference.value)\n    {check}"
    with kit.grader(kit.make_course(tmp_path, head + test, head + right, limits="{}")) as grade:
        assert [grade(head + right, change).score() for change in ("", wrong)] == [1, 0]
