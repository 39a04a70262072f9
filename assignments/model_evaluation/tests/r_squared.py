from otter.test_files import test_case

OK_FORMAT = False

name = "r_squared"
points = 0

@test_case(points=None, hidden=False)
def test_r_squared(np, r_squared):
    score = r_squared(np.array([1.0, 3.0, 5.0]), np.array([2.0, 3.0, 6.0]))
    assert score is not None, 'The function should return its answer.'
    assert np.isclose(score, 0.75), f'[1, 3, 5] predicted as [2, 3, 6] gives 0.75, not {score}.'

