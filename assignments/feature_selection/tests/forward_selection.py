from otter.test_files import test_case

OK_FORMAT = False

name = "forward_selection"
points = 0

@test_case(points=None, hidden=False)
def test_forward(forward_selection, houses, price):
    chosen = forward_selection(houses.copy(), price)
    assert chosen is not None, 'The function should return its answer.'
    assert sorted(chosen) == ['age', 'size'], f'Size and age should be chosen, not {chosen}.'

