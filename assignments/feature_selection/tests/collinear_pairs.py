from otter.test_files import test_case

OK_FORMAT = False

name = "collinear_pairs"
points = 0

@test_case(points=None, hidden=False)
def test_one_pair(pd, collinear_pairs):
    X = pd.DataFrame({'a': [1.0, 2.0, 3.0], 'b': [6.0, 4.0, 2.5], 'c': [1.0, 5.0, 1.0]})
    pairs = collinear_pairs(X)
    assert pairs is not None, 'The function should return its answer.'
    assert [sorted(pair) for pair in pairs] == [['a', 'b']], f'Only a and b pair up, not {pairs}.'

