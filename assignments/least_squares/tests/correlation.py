from otter.test_files import test_case

OK_FORMAT = False

name = "correlation"
points = 0

@test_case(points=None, hidden=False)
def test_four_points(np, correlation):
    r = correlation(np.array([1.0, 2.0, 3.0, 4.0]), np.array([1.0, 3.0, 2.0, 4.0]))
    assert r is not None, 'The function should return its answer.'
    assert np.isclose(r, 0.8), f'[1, 2, 3, 4] and [1, 3, 2, 4] should give 0.8, not {r}.'

