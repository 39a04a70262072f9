from otter.test_files import test_case

OK_FORMAT = False

name = "least_squares_params"
points = 0

@test_case(points=None, hidden=False)
def test_exact_line(np, least_squares_params):
    x = np.array([0.0, 1.0, 2.0, 3.0])
    result = least_squares_params(x, 5 + 2 * x)
    assert result is not None, 'The function should return its answer.'
    assert np.allclose(np.ravel(result), (5, 2)), f'y = 5 + 2x should give (5, 2), not {result}.'

