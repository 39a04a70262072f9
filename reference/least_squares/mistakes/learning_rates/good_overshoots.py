"""Your `good_rate` does not go downhill. It must be positive, and too small to overshoot."""

slow_rate = 0.0001
good_rate = 0.5
diverging_rate = 1
