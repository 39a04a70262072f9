from otter.test_files import test_case

OK_FORMAT = False

name = "sum_squared_errors"
points = 0

@test_case(points=None, hidden=False)
def test_three_errors(np, sum_squared_errors):
    total = sum_squared_errors(np.array([0.0, 1.0, 2.0]), np.array([2.0, 1.0, 5.0]), 1, 2)
    assert total is not None, 'The function should return its answer.'
    assert np.isclose(total, 5), f'Errors of 1, -2 and 0 should give 5, not {total}.'

