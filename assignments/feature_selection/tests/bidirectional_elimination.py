from otter.test_files import test_case

OK_FORMAT = False

name = "bidirectional_elimination"
points = 0

@test_case(points=None, hidden=False)
def test_bidirectional(bidirectional_elimination, houses, price):
    valuation = 3 * houses['size'] - 2 * houses['age'] + houses['number']
    chosen = bidirectional_elimination(houses[['size', 'age']].assign(valuation=valuation), price)
    assert chosen is not None, 'The function should return its answer.'
    assert sorted(chosen) == ['age', 'size'], f'A noisy `valuation` enters first, but should leave once size and age join. Got {chosen}.'

