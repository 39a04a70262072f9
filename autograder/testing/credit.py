"""`partial_credit`: a share of a test's points, in proportion to a score."""

import math

from autograder.judge.objects.errors import PartialCredit

__tracebackhide__ = True


def partial_credit(score: float, *, zero: float, full: float, name: str = "score") -> None:
    """Give no points at `zero`, all of them at `full`, and a share in between.

    Short of `full`, this ends the test. Where less is better, `full` is below `zero`.
    """
    if zero == full:
        raise ValueError("`zero` and `full` must differ")
    share = (float(score) - zero) / (full - zero)
    if not math.isfinite(share):
        raise PartialCredit(f"Your {name} is {score}, which earns nothing.", 0)
    if round(share, 9) < 1:
        scale = f"Points begin at {zero:g}, and {full:g} earns them all."
        raise PartialCredit(f"Your {name} is {score:.4g}. {scale}", max(share, 0))
