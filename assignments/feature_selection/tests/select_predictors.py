from otter.test_files import test_case

OK_FORMAT = False

name = "select_predictors"
points = 0

@test_case(points=None, hidden=False)
def test_oil(select_predictors, market, share_price):
    kept = select_predictors(market.copy(), share_price)
    assert kept is not None, 'The function should return its answer.'
    assert len({'oil_price', 'oil_futures'} & set(kept)) == 1, 'One of the oil columns should stay.'
    assert len(kept) == 2, f'Two predictors should be left, not {kept}.'

