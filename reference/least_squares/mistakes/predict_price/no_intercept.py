def predict_price(tax, age):
    """Your price is 80000 too low: add the intercept."""
    return 100 * tax - 4000 * age
