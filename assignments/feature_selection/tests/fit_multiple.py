from otter.test_files import test_case

OK_FORMAT = False

name = "fit_multiple"
points = 0

@test_case(points=None, hidden=False)
def test_exact_plane(np, pd, fit_multiple):
    X = pd.DataFrame({'a': [0.0, 1.0, 0.0, 2.0], 'b': [0.0, 0.0, 1.0, 3.0]})
    fit = fit_multiple(X, 5 + 2 * X['a'] - X['b'])
    assert fit is not None, 'The function should return its answer.'
    assert len(fit) == 2, 'Return two things: the intercept, and an array of coefficients.'
    assert np.allclose(np.append(*fit), (5, 2, -1)), f'5 + 2a - b is (5, [2, -1]), not {fit}.'

