from otter.test_files import test_case

OK_FORMAT = False

name = "vif"
points = 0

@test_case(points=None, hidden=False)
def test_two_columns(np, pd, vif):
    factors = vif(pd.DataFrame({'a': [1.0, 2.0, 3.0, 4.0], 'b': [1.0, 3.0, 2.0, 4.0]}))
    assert factors is not None, 'The function should return its answer.'
    assert isinstance(factors, pd.Series), 'Return a Series.'
    assert set(factors.index) == {'a', 'b'}, "The index should hold the columns' names, and no more."
    assert np.allclose(factors, 1 / 0.36), f'R-squared is 0.64, so 2.78 each, not {list(factors)}.'

