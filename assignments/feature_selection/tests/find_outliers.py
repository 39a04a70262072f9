from otter.test_files import test_case

OK_FORMAT = False

name = "find_outliers"
points = 0

@test_case(points=None, hidden=False)
def test_one_outlier(np, pd, find_outliers):
    X = pd.DataFrame({'a': np.arange(30.0)}, index=range(100, 130))
    y = 2 * X['a']
    y.loc[115] -= 20
    rows = find_outliers(X, y)
    assert rows is not None, 'The function should return its answer.'
    assert list(rows) == [115], f'Only the row labelled 115 is far off the line, not {rows}.'

