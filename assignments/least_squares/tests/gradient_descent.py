from otter.test_files import test_case

OK_FORMAT = False

name = "gradient_descent"
points = 0

@test_case(points=None, hidden=False)
def test_steps(np, gradient_descent):
    x = np.array([0.0, 1.0, 2.0])
    first = gradient_descent(x, 1 + 3 * x, 0.1, 1)
    assert first is not None, 'The function should return its answer.'
    assert any((np.allclose(np.ravel(first), step) for step in [(0.8, 1.2), (0.4, 0.6)])), f'On x = [0, 1, 2] and y = [1, 4, 7], one step at rate 0.1 should give (0.8, 1.2), or (0.4, 0.6) with 1/n, not {np.ravel(first)}.'
    last = gradient_descent(x, 1 + 3 * x, 0.1, 1000)
    assert np.allclose(np.ravel(last), (1, 3), atol=0.01), f'It should reach (1, 3), not {last}.'

