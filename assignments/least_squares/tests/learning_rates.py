from otter.test_files import test_case

OK_FORMAT = False

name = "learning_rates"
points = 0

@test_case(points=None, hidden=False)
def test_rates_in_order(slow_rate, good_rate, diverging_rate):
    assert ... not in (slow_rate, good_rate, diverging_rate), 'Replace each `...` with a number.'
    assert 0 < slow_rate < good_rate < diverging_rate, 'The rates should be positive and rising.'

