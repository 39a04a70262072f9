def gradient_descent(x, y, learning_rate, iterations):
    """Sums the gradients point by point, with a factor of 2/n."""
    intercept = slope = 0
    for _ in range(iterations):
        misses = [(a, b - intercept - slope * a) for a, b in zip(x, y, strict=True)]
        intercept += learning_rate * 2 / len(x) * sum(miss for _, miss in misses)
        slope += learning_rate * 2 / len(x) * sum(a * miss for a, miss in misses)
    return [intercept, slope]
