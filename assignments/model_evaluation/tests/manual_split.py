from otter.test_files import test_case

OK_FORMAT = False

name = "manual_split"
points = 0

@test_case(points=None, hidden=False)
def test_ten_rows(np, manual_split):
    X, y = (np.arange(20).reshape(10, 2), np.arange(10))
    parts = manual_split(X, y, test_size=0.3, random_state=1)
    assert parts is not None, 'The function should return its answer.'
    X_train, X_test, y_train, y_test = map(np.asarray, parts)
    assert abs(len(X_test) - 3) <= 1, 'Three of ten rows, give or take one, belong in X_test.'
    assert sorted([*y_train, *y_test]) == list(y), 'Each row belongs in exactly one of the sets.'
    assert list(X_train[:, 0]) == list(2 * y_train), 'Each row should keep its own target.'
    again = [list(manual_split(X, y, test_size=0.3, random_state=seed)[3]) for seed in range(6)]
    assert again[1] == list(y_test), 'The same seed should give the same split.'
    assert any((other != again[0] for other in again)), 'Different seeds should shuffle differently.'

