from otter.test_files import test_case

OK_FORMAT = False

name = "predict_price"
points = 0

@test_case(points=None, hidden=False)
def test_one_house(predict_price):
    price = predict_price(20000, 60)
    assert price is not None, 'The function should return its answer.'
    assert abs(price - 1840000) < 0.01, f'Tax 20000 and age 60 should give 1840000, not {price}.'

