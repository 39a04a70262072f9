from otter.test_files import test_case

OK_FORMAT = False

name = "bias_variance"
points = 0

@test_case(points=None, hidden=False)
def test_two_lines(np, bias_variance):
    x = np.array([0.0, 1.0, 2.0])
    result = bias_variance([(x, x + 1), (x, x + 5)], x, x, 1)
    assert result is not None, 'The function should return its answer.'
    assert np.allclose(result, (9, 4)), f'Lines 1 and 5 above the truth should give (9, 4), not {result}.'
    crossing = bias_variance([(x, 2 * x - 1), (x, 2 * x - 1)], x, x, 1)
    assert np.allclose(crossing, (2 / 3, 0)), 'Square the bias at each point, and then average.'

