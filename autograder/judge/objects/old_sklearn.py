"""Lets a test `clone` a notebook's estimator under scikit-learn before 1.3.

Later versions ask the object to clone itself. Earlier ones require the clone to hold the very
parameters that it was given, which cannot be when those cross as copies.
"""

import functools
from typing import Any

import wrapt

from autograder.judge.objects.proxy import Proxy


def install() -> None:
    wrapt.register_post_import_hook(_ask_proxies, "sklearn.base")


def _ask_proxies(base: Any) -> None:
    if hasattr(base.BaseEstimator, "__sklearn_clone__"):
        return
    original = base.clone

    @functools.wraps(original)
    def clone(estimator: object, *, safe: bool = True) -> object:
        if isinstance(estimator, Proxy):
            return estimator.__sklearn_clone__()
        return original(estimator, safe=safe)

    base.clone = clone
