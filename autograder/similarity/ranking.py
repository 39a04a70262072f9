"""Scores each pair of works by the rare fingerprints that they share.

A fingerprint that two students have weighs 1, and one that n have weighs 1 / (n - 1). One that is
in the handout, or that many have, weighs nothing. That also bounds the pairs that each fingerprint
makes, so the time grows with the class and not with its square.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from autograder.similarity.fingerprints import Kind
from autograder.similarity.works import Handout, Text, Work

MAX_PAIRS = 500
_MIN_SCORE = 0.05
_MANY_SHARE, _MANY_AT_LEAST, _MANY_AT_MOST = 0.25, 3, 20
# Added to the weight of each student's own work, so that little in common cannot be a large share.
_SMOOTHING = {Kind.CODE: 20, Kind.PROSE: 60, Kind.WRONG_VALUES: 4}

Hashes = NDArray[np.int64]


@dataclass(frozen=True)
class Pair:
    a: Work
    b: Work
    score: float  # from 0 to 1. It orders pairs, and is no probability
    shares: Mapping[Kind, float]  # of the uncommon work of whichever has less

    @property
    def is_identical(self) -> bool:
        return self.a.digest == self.b.digest


class _Index:
    """The fingerprints of one kind: a row for each work, and a column for each distinct hash."""

    def __init__(self, rows: Sequence[Hashes], smoothing: float) -> None:
        self._hashes, columns, holders = np.unique(
            np.concatenate(rows), return_inverse=True, return_counts=True
        )
        many = np.clip(_MANY_SHARE * len(rows), _MANY_AT_LEAST, _MANY_AT_MOST)
        self._weights = np.where(holders > many, 0, 1 / np.maximum(holders - 1, 1))
        starts = np.cumsum([0, *map(len, rows)])
        shape = len(rows), len(self._hashes)
        self._matrix = sparse.csr_array((self._weights[columns], columns, starts), shape)
        self._matrix.eliminate_zeros()
        self._smoothing = smoothing

    def shares(self) -> sparse.csr_array:
        """Return the share of each pair that has anything in common, above the diagonal."""
        own = self._matrix.sum(axis=1) + self._smoothing
        shared = sparse.triu(self._matrix @ self._matrix.sign().T, k=1)
        shared.data /= np.minimum(own[shared.row], own[shared.col])
        return shared.tocsr()

    def weights(self, wanted: Hashes) -> Iterator[tuple[int, float]]:
        """Return those of the hashes that have a weight, each with it."""
        places = np.searchsorted(self._hashes, wanted)
        places = places[places < len(self._hashes)]
        places = places[np.isin(self._hashes[places], wanted) & (self._weights[places] > 0)]
        return zip(self._hashes[places].tolist(), self._weights[places].tolist(), strict=True)


class Comparison:
    """The works of a class and of any earlier terms, ranked in `pairs`, likeliest first."""

    def __init__(self, works: Sequence[Work], handout: Iterable[Text]) -> None:
        self.works = works
        given = Handout(handout)
        rows = [_hashes(work, given) for work in works]
        self._indexes = {
            kind: _Index([row[kind] for row in rows], _SMOOTHING[kind]) for kind in Kind if rows
        }
        self._has_own_work = [len(row[Kind.CODE]) + len(row[Kind.PROSE]) > 0 for row in rows]
        self.pairs = self._rank() if rows else []

    def weights(self, hashes: set[int]) -> dict[int, float]:
        """Return the weight of each of these hashes that has one."""
        wanted = np.fromiter(hashes, np.int64)
        return dict(each for index in self._indexes.values() for each in index.weights(wanted))

    def _rank(self) -> list[Pair]:
        shares = {kind: index.shares() for kind, index in self._indexes.items()}
        scores = sparse.csr_array((len(self.works),) * 2)
        for each in shares.values():
            scores = scores + each - scores * each  # what is left of 1 shrinks by each share
        pairs: dict[tuple[int, int], Pair] = {}
        for i, j, score in (*self._identical(), *_highest_first(scores)):
            a, b = self.works[i], self.works[j]
            if (i, j) not in pairs and _is_pair(a, b):
                own = {kind: float(each[i, j]) for kind, each in shares.items()}
                pairs[i, j] = Pair(a, b, 1 if a.digest == b.digest else score, own)
            if len(pairs) == MAX_PAIRS:
                break
        return sorted(pairs.values(), key=lambda pair: -pair.score)

    def _identical(self) -> Iterator[tuple[int, int, float]]:
        """Pair each file with the first that is the same, however common its contents are."""
        first: dict[str, int] = {}
        for number, work in enumerate(self.works):
            if self._has_own_work[number] and first.setdefault(work.digest, number) != number:
                yield first[work.digest], number, 1


def _hashes(work: Work, handout: Handout) -> dict[Kind, Hashes]:
    found = {kind: set[int]() for kind in Kind}
    found[Kind.WRONG_VALUES].update(work.wrong_value_hashes())
    for text in work.texts:
        for kind, each in handout.subtract_from(text):
            found[kind].add(each)
    return {kind: np.fromiter(hashes, np.int64) for kind, hashes in found.items()}


def _highest_first(scores: sparse.csr_array) -> Iterator[tuple[int, int, float]]:
    found = scores.tocoo()
    rounded = found.data.round(6)  # sums differ in their last digits from run to run
    for n in np.lexsort((found.col, found.row, -rounded)):
        if rounded[n] < _MIN_SCORE:
            return
        yield int(found.row[n]), int(found.col[n]), float(rounded[n])


def _is_pair(a: Work, b: Work) -> bool:
    return a.teams.isdisjoint(b.teams) and not (a.term and b.term)
