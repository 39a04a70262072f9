"""Your `diverging_rate` is too small to make the error grow. Try a larger one."""

slow_rate = 0.0001
good_rate = 0.05
diverging_rate = 0.1
