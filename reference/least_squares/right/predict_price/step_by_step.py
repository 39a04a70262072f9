def predict_price(tax, age):
    """Builds the price up a term at a time."""
    price = 80000.0
    for coefficient, value in (100, tax), (-4000, age):
        price = price + coefficient * value
    return price
