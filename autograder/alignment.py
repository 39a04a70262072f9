"""Pairs the items of two sequences so that both keep their order."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class _Chain(NamedTuple):
    """Pairs in order, as the last one and those before it."""

    weight: float
    pair: tuple[int, int] | None = None
    earlier: "_Chain | None" = None


def align(candidates: Iterable[Mapping[int, float]], length: int) -> dict[int, int]:
    """Return the heaviest pairing, from indexes in the first sequence to those in the second.

    The first has `length` items. For each item of the second, `candidates` has a weight for each
    item of the first that it could be. In a tie, the later item of the second is taken.
    """
    best = [_Chain(0)] * (length + 1)  # for each n, among the first n items
    for second, weights in enumerate(candidates):
        chains = {
            first: _Chain(best[first].weight + weight, (first, second), best[first])
            for first, weight in weights.items()
        }
        for first, chain in sorted(chains.items(), reverse=True):
            for n in range(first + 1, length + 1):
                if chain.weight < best[n].weight:
                    break
                best[n] = chain
    pairs, last = [], best[-1]
    while last.pair and last.earlier:
        pairs.append(last.pair)
        last = last.earlier
    return dict(reversed(pairs))
