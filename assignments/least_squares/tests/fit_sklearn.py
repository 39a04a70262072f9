from otter.test_files import test_case

OK_FORMAT = False

name = "fit_sklearn"
points = 0

@test_case(points=None, hidden=False)
def test_fitted_model(np, fit_sklearn):
    x = np.array([0.0, 1.0, 2.0, 3.0])
    model = fit_sklearn(x, 5 + 2 * x)
    assert model is not None, 'The function should return its answer.'
    assert hasattr(model, 'coef_'), 'Return the model itself, after calling its `fit`.'
    assert np.allclose(model.coef_, 2), f'The slope of y = 5 + 2x is 2, not {model.coef_}.'

