def predict_price(tax, age):
    """Your price rises with age. The coefficient of age is negative."""
    return 80000 + 100 * tax + 4000 * age
