"""Found by trial, with a gradient factor of 1/n."""

slow_rate = 0.0005
good_rate = 0.2
diverging_rate = 1
