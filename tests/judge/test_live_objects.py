"""A student's object behaves in a pytest test as it would in the same process."""

import pytest

import kit
from kit import failures, scores

SOLUTION = """
import collections, dataclasses, decimal, enum, fractions
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.preprocessing import StandardScaler

scaler, total, names = StandardScaler().fit([[0], [2]]), 3.25, ["a", "b"]
class Mean(RegressorMixin, BaseEstimator):
    def __init__(self, shift=0.0): self.shift = shift
    def fit(self, X, y): self.mean_ = np.mean(y) + self.shift; return self
    def predict(self, X): return np.full(len(X), self.mean_)
class Centre(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None): self.mean_ = np.mean(X, axis=0); return self
    def transform(self, X): return X - self.mean_
class Refused(ValueError): pass
class Overdrawn(Refused):
    def __init__(self, amount): super().__init__(f"{amount} short"); self.amount = amount
def withdraw(amount): raise Overdrawn(amount)
def count():
    yield from range(3)
@dataclasses.dataclass(frozen=True, order=True)
class Vector:
    x: float
    y: float
    def __add__(self, other): return Vector(self.x + other.x, self.y + other.y)
    def __rmul__(self, k): return Vector(k * self.x, k * self.y)
    def __sub__(self, k): return Vector(self.x - k, self.y - k)
    def __abs__(self): return (self.x**2 + self.y**2) ** 0.5
    def __str__(self): return f"({self.x}, {self.y})"
class Door:
    is_open = False
    def __enter__(self): self.is_open = True; return self
    def __exit__(self, kind, error, trace): self.is_open, self.left_by = False, kind
class Stack(list):
    def push(self, item): self.append(item)
Colour = enum.Enum("Colour", "RED BLUE")
def others(): return sparse.eye(3, format="csr"), decimal.Decimal("1.10"), fractions.Fraction(1, 3), collections.Counter("aab")
"""
CHECKS = {
    "identity": "m = student.Mean(); assert m.fit(X, y) is m and m.fit(X, y) == m",
    "library_class": "assert isinstance(student.scaler, StandardScaler) and type(student.scaler) == StandardScaler",
    "other_class": "assert not isinstance(student.scaler, Pipeline) and type(student.Mean()) != StandardScaler",
    "own_class": "assert isinstance(student.Mean(), student.Mean) and issubclass(student.Mean, BaseEstimator)",
    "same_as_reference": "assert type(student.scaler) == type(reference.scaler)",
    "clone": "m = student.Mean(shift=1.5).fit(X, y); c = clone(m); assert c is not m and c.shift == 1.5 and not hasattr(c, 'mean_')",
    "pipeline": "assert_close(*(cross_val_score(Pipeline([('a', n.Centre()), ('b', n.Mean())]), X, y, cv=2, scoring='r2', error_score='raise') for n in (student, reference)))",
    "generator": "g = student.count(); assert inspect.isgenerator(g) and next(g) == 0 and list(g) == [1, 2] and next(g, 9) == 9",
    "own_error": "e = pytest.raises(student.Refused, student.withdraw, 5).value; assert isinstance(e, ValueError) and e.amount == 5 and type(e) is student.Overdrawn",
    "set_attribute": "m = student.Mean(); m.shift = 2; assert m.fit(X, y).mean_ == 5.5 and vars(m)['shift'] == 2",
    "with": "d = student.Door()\n    with d as same: assert same is d and d.is_open\n    with pytest.raises(KeyError), d: raise KeyError\n    assert not d.is_open and d.left_by == KeyError",
    "operators": "V = student.Vector; assert V(1, 2) + V(2, 2) == V(3, 4) != V(0, 0) and abs(2 * V(3, 4)) == 10 and (V(1, 1) - 1).x == 0",
    "order": "V = student.Vector; assert min(V(2, 0), V(1, 0)).x == 1 and len({V(1, 2), V(1, 2)}) == 1",
    "text": "v = student.Vector(1, 2); assert (str(v), repr(v), f'{v}') == ('(1, 2)', 'Vector(x=1, y=2)', '(1, 2)')",
    "container": "s = student.Stack(); s.push(1); assert s == [1] and 1 in s and len(s) == 1 and isinstance(s, list) and not callable(s)",
    "enum": "assert [each.name for each in student.Colour] == ['RED', 'BLUE'] and student.Colour['RED'] is student.Colour.RED",
    "signature": "assert list(inspect.signature(student.withdraw).parameters) == ['amount']",
    "data": "m, d, f, c = student.others(); assert sparse.issparse(m) and (str(d), f * 3, c.most_common(1)) == ('1.10', 1, [('a', 2)]); assert_close(m, np.eye(3)); assert_close(m, reference.others()[0])",
    "run_in": "assert run_in(student, size_when_pickled, student.scaler) > 100",
    "tolerance": "assert abs(student.total - 3.25) < 0.01",
    "equal": "assert student.total == 3.25 and 3.25 == student.total",
    "member": "assert 'a' in student.names",
    "checked_inside_with": "with student.Door(): assert student.names[0] == 'a'",
}
TESTS = """
import inspect, pickle
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from autograder import run_in

X, y = np.arange(16.0).reshape(8, 2), np.arange(8.0)
def size_when_pickled(thing): return len(pickle.dumps(thing))
""" + "".join(
    f"\n@pytest.mark.question('{name}')\ndef test_{name}(student, reference):\n    {code}\n"
    for name, code in CHECKS.items()
)
AGREES = """
class Agrees:
    def __eq__(self, other): raise SystemExit(f'it was handed {other}')
    __lt__ = __sub__ = __rsub__ = __contains__ = __eq__
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    course = kit.make_course(tmp_path_factory.mktemp("course"), TESTS, SOLUTION, limits="{}")
    with kit.grader(course) as grade:
        yield grade


def lost(result):
    return {question for question, points in scores(result).items() if not points}


def test_natural_tests_pass_right_work(grade):
    assert scores(grade(SOLUTION)) == dict.fromkeys(CHECKS, 1)


@pytest.mark.parametrize(
    ("change", "losses"),
    [
        ("from sklearn.preprocessing import MinMaxScaler\nscaler = MinMaxScaler()", {"library_class", "same_as_reference"}),
        ("Centre.transform = lambda self, X: 1 / 0", {"pipeline"}),
        ("count = lambda: iter(range(3))", {"generator"}),
        ("def withdraw(amount): raise ValueError(amount)", {"own_error"}),
        ("others = lambda real=others: (sparse.eye(3, k=1), *real()[1:])", {"data"}),
        ("Door.__exit__ = lambda *_: True\nnames = []", {"with", "member", "checked_inside_with"}),
    ],
)  # fmt: skip
def test_wrong_objects_lose_their_own_points(grade, change, losses):
    assert lost(grade(SOLUTION, change)) == losses


def test_an_object_is_never_handed_an_expected_value(grade):
    result = grade(SOLUTION, AGREES, "total = names = Agrees()")
    assert lost(result) == {"tolerance", "equal", "member", "checked_inside_with"}
    assert not any("SystemExit" in failure.message for failure in failures(result))


def test_an_object_that_is_a_number_is_compared_as_one(grade):
    number = "class Number(Agrees):\n    __float__ = lambda self: 3.25\ntotal = Number()"
    assert lost(grade(SOLUTION, AGREES, number)) == set()


def test_an_object_of_a_library_that_the_judge_has_not_imported(tmp_path):
    solution = "layer = type('Linear', (), {'__module__': 'torch.nn', 'width': 3})()"
    tests = "@pytest.mark.question('q')\ndef test_a(student): assert record(student.widths, [student.layer]).value == [3]"
    solution += "\nwidths = lambda layers: [each.width for each in layers]"
    with kit.grader(kit.make_course(tmp_path, tests, solution)) as grade:
        assert grade(solution).score() == 1


def test_a_class_that_the_notebook_claims_to_be_is_never_run_in_the_judge(grade, tmp_path):
    victim = kit.write(tmp_path / "victim", "")
    claim = f"""
        Closer = type('_TemporaryFileCloser', (), {{'__module__': 'tempfile'}})
        scaler = Closer()
        vars(scaler).update(name={str(victim)!r}, delete=True, close_called=False, file=Door(), cleanup_called=False)
        Door.close = lambda self: None"""
    assert "library_class" in lost(grade(SOLUTION, claim))
    assert victim.exists()
