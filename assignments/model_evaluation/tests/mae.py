from otter.test_files import test_case

OK_FORMAT = False

name = "mae"
points = 0

@test_case(points=None, hidden=False)
def test_mae(np, mae):
    error = mae(np.array([2.0, 3.0]), np.array([1.0, 10.0]))
    assert error is not None, 'The function should return its answer.'
    assert np.isclose(error, 4), f'Errors of 1 and -7 should give 4, not {error}.'

