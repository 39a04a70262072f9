"""Makes unseeded randomness repeat from run to run. The course's seed plays no part in it."""

import os
import random
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import wrapt

_entropy = random.Random(0)  # used in place of the operating system's
_seed = random.Random.seed
# How to seed the libraries that have a generator of their own, outside Python.
_LIBRARIES: dict[str, Callable[[Any], object]] = {
    "polars": lambda polars: polars.set_random_seed(3),
    "torch": lambda torch: torch.default_generator.manual_seed(4),
}


def install() -> None:
    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _seed(self, _entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = random._inst.seed
    np.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]
    for name, seed_library in _LIBRARIES.items():
        wrapt.register_post_import_hook(seed_library, name)
    # Workers that a student forks must each draw different numbers, as they would in Jupyter.
    os.register_at_fork(after_in_parent=_entropy.random, after_in_child=_diverge)


def reset() -> None:
    _seed(_entropy, 0)
    _seed(random._inst, 1)
    np.random.seed(2)
    for name, seed_library in _LIBRARIES.items():
        if library := sys.modules.get(name):
            seed_library(library)


def fork_exactly() -> int:
    """`os.fork`, leaving the generators on both sides as they were."""
    entropy, state = _entropy.getstate(), random.getstate()
    pid = os.fork()
    _entropy.setstate(entropy)
    random.setstate(state)
    return pid


def _diverge() -> None:
    _seed(_entropy, _entropy.getrandbits(128))
    random.seed()
