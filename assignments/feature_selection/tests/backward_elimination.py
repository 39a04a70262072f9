from otter.test_files import test_case

OK_FORMAT = False

name = "backward_elimination"
points = 0

@test_case(points=None, hidden=False)
def test_backward(backward_elimination, houses, price):
    kept = backward_elimination(houses.copy(), price)
    assert kept is not None, 'The function should return its answer.'
    assert sorted(kept) == ['age', 'size'], f'Size and age should be kept, not {kept}.'
    twins = houses[['size', 'age']].assign(area=houses['size'] + houses['number'] / 100)
    assert len(backward_elimination(twins, price)) == 2, 'Drop one predictor, and then fit again.'

