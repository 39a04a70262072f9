"""The pairs of students whose work is most alike, as a page and as a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autograder.gradebook.class_grades import ClassGrades
from autograder.reports import pages, table
from autograder.reports.words import counted
from autograder.similarity import passages
from autograder.similarity.earlier import earlier_term
from autograder.similarity.fingerprints import Kind
from autograder.similarity.passages import Excerpt
from autograder.similarity.ranking import Comparison, Pair
from autograder.similarity.works import class_works, handout_texts
from autograder.submissions.source import Reader


@dataclass(frozen=True)
class SimilarityReport:
    title: str
    comparison: Comparison

    @classmethod
    def of(cls, graded: ClassGrades, earlier: Sequence[Path], readers: Sequence[Reader]) -> Self:
        """`readers` know the LMS's downloads, which an earlier term may be."""
        works, handout = list(class_works(graded)), handout_texts(graded.assignment)
        for path in dict.fromkeys(each.resolve() for each in earlier):
            old_works, old_handout = earlier_term(graded.assignment, path, readers)
            works += old_works
            handout += old_handout
        return cls(graded.title, Comparison(works, handout))

    @property
    def scope(self) -> str:
        """A sentence on what was compared."""
        works = self.comparison.works
        earlier = sum(bool(work.term) for work in works)
        more = f", and {earlier} from an earlier term" if earlier else ""
        return f"Compared {counted(len(works) - earlier, 'submission')}{more}."

    def summary(self, pair: Pair) -> str:
        """Say what two students have in common."""
        if pair.is_identical:
            return "The same file"
        shares = {kind: pair.shares[kind] for kind in (Kind.CODE, Kind.PROSE)}
        parts = [
            f"{share:.0%} of uncommon {kind}" for kind, share in shares.items() if share >= 0.01
        ]
        if questions := self.wrong_values(pair):
            parts.append(f"wrong values for {counted(len(questions), 'question')}")
        return f"Shared: {', '.join(parts)}"

    def wrong_values(self, pair: Pair) -> dict[str, tuple[str, ...]]:
        return passages.same_wrong_values(self.comparison, pair)

    def passages(self, pair: Pair) -> list[tuple[Excerpt, Excerpt]]:
        return passages.side_by_side(self.comparison, pair)

    def html(self) -> bytes:
        return pages.render("similar_report.html", report=self)

    def csv(self) -> bytes:
        rows: table.Rows = [
            [
                "student_a",
                "student_b",
                "score",
                "code",
                "prose",
                "wrong_values",
                "same_file",
                "term_b",
            ]
        ]
        for pair in self.comparison.pairs:
            numbers = (round(n, 3) for n in (pair.score, *(pair.shares[kind] for kind in Kind)))
            same = "yes" if pair.is_identical else "no"
            rows.append([pair.a.student, pair.b.student, *numbers, same, pair.b.term])
        return table.as_csv(rows)
