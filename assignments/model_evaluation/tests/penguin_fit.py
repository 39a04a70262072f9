from otter.test_files import test_case

OK_FORMAT = False

name = "penguin_fit"
points = 0

@test_case(points=None, hidden=False)
def test_penguin_fit(X_train, X_test, y_test, model, test_r2):
    assert hasattr(model, 'coef_'), '`model` should be a fitted LinearRegression.'
    assert X_train is not None, 'Call the parts X_train, X_test, y_train and y_test.'
    assert (len(X_train), len(X_test)) == (266, 67), 'There should be 266 and 67 rows.'
    assert test_r2 is not ..., 'Set `test_r2`.'
    assert abs(test_r2 - model.score(X_test, y_test)) < 1e-06, 'Score the model on the test rows.'
    assert 0.7 < test_r2 < 0.9, f'`test_r2` should be between 0.7 and 0.9, not {test_r2}.'

