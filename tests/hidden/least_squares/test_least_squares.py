import numpy as np
import pytest

from autograder import assert_close, record


def noisy_line(rng, size, intercept, slope):
    x = rng.uniform(1, 10, size).round(2)
    return x, (intercept + slope * x + rng.normal(size=size)).round(2)


@pytest.mark.question("least_squares_params", points=3)
def test_few_points(student, reference, rng):
    """Fits a line through five points."""
    x, y = noisy_line(rng, 5, intercept=12, slope=3)
    assert_close(student.least_squares_params(x, y), reference.least_squares_params(x, y))


@pytest.mark.question("least_squares_params", points=3)
def test_many_points(student, reference, rng):
    """Fits a falling line through 500 points."""
    x, y = noisy_line(rng, 500, intercept=40, slope=-2.5)
    assert_close(student.least_squares_params(x, y), reference.least_squares_params(x, y))


@pytest.mark.question("least_squares_params", points=2)
def test_whole_numbers(student, reference, rng):
    """Works on arrays of whole numbers."""
    x = rng.choice(50, size=8, replace=False)
    y = 2 * x + rng.integers(20, 40, size=8)
    assert_close(student.least_squares_params(x, y), reference.least_squares_params(x, y))


@pytest.mark.question("least_squares_params", points=2)
def test_inputs_unchanged(student, reference, rng):
    """Finds the line without changing `x` or `y`."""
    x, y = noisy_line(rng, 10, intercept=-7, slope=np.pi)
    call = record(student.least_squares_params, x, y)
    assert_close(call.value, reference.least_squares_params(x, y))
    assert not call.changed, f"The call changed `{call.changed[0]}`. Work on a copy."
