from otter.test_files import test_case

OK_FORMAT = False

name = "polynomial_errors"
points = 0

@test_case(points=None, hidden=False)
def test_parabola(np, polynomial_errors):
    x = np.array([-1.0, 0.0, 1.0, 2.0])
    errors = polynomial_errors(x, x ** 2, x, x ** 2 + 3, 2)
    assert errors is not None, 'The function should return its answer.'
    assert np.allclose(errors, (0, 3), atol=1e-06), f'An exact fit, with test points 3 above it, should give (0, 3), not {errors}.'

