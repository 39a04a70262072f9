from otter.test_files import test_case

OK_FORMAT = False

name = "plane"
points = 0

@test_case(points=None, hidden=False)
def test_grid(np, pd, plane):
    X = pd.DataFrame({'a': [0.0, 1.0, 0.0, 2.0], 'b': [0.0, 0.0, 1.0, 3.0]})
    a, b = np.meshgrid([0.0, 1.0, 2.0], [0.0, 1.0])
    heights = plane(X, 5 + 2 * X['a'] - X['b'], a, b)
    assert heights is not None, 'The function should return its answer.'
    assert np.shape(heights) == a.shape, 'The result should have the shape of the grid.'
    assert np.allclose(heights, 5 + 2 * a - b), 'The heights should be those of 5 + 2a - b.'

