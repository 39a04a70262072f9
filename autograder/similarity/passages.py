"""Finds where in two works their shared fingerprints are, to show them side by side."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from autograder.results import printable
from autograder.similarity.fingerprints import Fingerprint
from autograder.similarity.ranking import Comparison, Pair
from autograder.similarity.works import Text, Work

_MAX_PASSAGES = 10  # for each pair
_MAX_EXCERPT = 4000  # characters
_CONTEXT = 80  # characters on each side of what is shared


@dataclass(frozen=True)
class Excerpt:
    place: str
    is_code: bool
    pieces: list[tuple[str, bool]]  # each with whether it is shared


def side_by_side(comparison: Comparison, pair: Pair) -> list[tuple[Excerpt, Excerpt]]:
    """Return the cells of one student, each beside the other's that is most like it."""
    ours, theirs = _fingerprints(pair.a), _fingerprints(pair.b)
    their_hashes = {text: {each.hash for each in found} for text, found in theirs.items()}
    places = {each: text for text, hashes in their_hashes.items() for each in hashes}
    weights = comparison.weights(set(places))
    matches = []
    for text, found in ours.items():
        if shared := weights.keys() & {each.hash for each in found}:
            alike = Counter(places[each.hash] for each in found if each.hash in shared)
            [(other, _)] = alike.most_common(1)
            both = shared & their_hashes[other]
            matches.append((round(sum(weights[each] for each in both), 6), text, other, both))
    matches.sort(key=lambda match: -match[0])
    return [
        (_excerpt(text, ours[text], both), _excerpt(other, theirs[other], both))
        for _, text, other, both in matches[:_MAX_PASSAGES]
    ]


def same_wrong_values(comparison: Comparison, pair: Pair) -> dict[str, tuple[str, ...]]:
    """Return, by question, the wrong values that these two gave and few others did."""
    questions = pair.a.wrong_value_hashes()
    rare = comparison.weights(questions.keys() & pair.b.wrong_value_hashes().keys())
    return {q: pair.a.wrong_values[q] for each, q in questions.items() if each in rare}


def _fingerprints(work: Work) -> dict[Text, list[Fingerprint]]:
    return {text: text.fingerprints() for text in work.texts}


def _excerpt(text: Text, found: list[Fingerprint], shared: set[int]) -> Excerpt:
    return Excerpt(text.place, text.is_code, list(_pieces(text.source, found, shared)))


def _pieces(source: str, found: list[Fingerprint], shared: set[int]) -> Iterator[tuple[str, bool]]:
    """Cut a cell into what is shared and what is not, and shorten the latter."""
    is_marked = bytearray(len(source))
    for each in found:
        if each.hash in shared:
            is_marked[each.start : each.end] = b"\1" * (each.end - each.start)
    start, room = 0, _MAX_EXCERPT
    for is_shared, run in groupby(is_marked):
        end = start + len(bytes(run))
        piece = source[start:end].replace("\r", "")
        if not is_shared and len(piece) > 3 * _CONTEXT:
            after_mark = piece[:_CONTEXT] if start else ""
            before_mark = piece[-_CONTEXT:] if end < len(source) else ""
            piece = f"{after_mark} … {before_mark}"
        yield printable(piece, room), bool(is_shared)
        start, room = end, room - len(piece)
        if room <= 0:
            return
