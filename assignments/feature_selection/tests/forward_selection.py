from otter.test_files import test_case

OK_FORMAT = False

name = "forward_selection"
points = 0

@test_case(points=None, hidden=False)
def test_forward(forward_selection, houses, price):
    chosen = forward_selection(houses.copy(), price)
    assert chosen is not None, 'The function should return its answer.'
    assert sorted(chosen) == ['age', 'size'], f'Size and age should be chosen, not {chosen}.'
    twins = houses[['size', 'age']].assign(area=houses['size'] + houses['number'] / 100)
    assert len(forward_selection(twins, price)) == 2, 'Add one predictor, and then fit again.'

