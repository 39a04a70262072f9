"""Steps diverge above 2 over the steepest curvature of the error."""

import numpy as np

design = np.column_stack([np.ones(5), np.arange(5)])
limit = 2 / np.linalg.eigvalsh(2 / 5 * design.T @ design).max()
slow_rate, good_rate, diverging_rate = limit / 1000, limit / 2, limit * 1000
