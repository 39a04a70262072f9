"""Your `slow_rate` gets too far in 200 steps. Try one that is ten times smaller."""

slow_rate = 0.01
good_rate = 0.1
diverging_rate = 1
