"""Which pairs `similar` puts first, and which it leaves out."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import pytest

import kit
import lms_kit
from autograder.cli.similar import write_similar
from autograder.errors import UserError
from autograder.gradebook.book import open_book
from autograder.lms.systems import READERS
from autograder.reports import concerns, pages
from autograder.reports.similar import SimilarityReport
from autograder.results import Failure, Result, Status, TestResult
from autograder.similarity.fingerprints import Kind, fingerprints
from autograder.submissions.source import SubmissionSource
from lms_kit import TESTS, Sent, record

ODD = """\
def double(x):
    halves = [x / 2 for _ in range(4)]
    spare = sorted(halves, reverse=True)[::-1]
    total = float(sum(each * 1.0 for each in halves))
    return round(total + 0 * len(spare), 12)
"""
DISGUISED = """\
def double(number):
    # Split it up first
    parts=[number/2 for i in range(4)]
    result = float(sum(
        p * 1.0 for p in parts))  # add them
    backup = sorted(parts, reverse = True)[::-1]
    return round(result+0*len(backup), 12)
"""
ESSAY = "Doubling stretches each rise by one factor, rather like pulling on a <b>rubber</b> sheet."


@dataclass
class Wrote(Sent):
    code: str = kit.DOUBLE
    module: str = ""

    @property
    def files(self):
        outcome, essay = (
            lms_kit.first_cell(self.outcome),
            {"cell_type": "markdown", "source": self.essay},
        )
        notebook = kit.ipynb(outcome, self.code, essay, saved_by=self.remark or self.student)
        return {"hw.ipynb": notebook} | ({"helper.py": self.module.encode()} if self.module else {})


def others(count=8):
    return [
        Wrote(f"s{n}", 10, code=f"{kit.DOUBLE}\nprint(double({n}), {n}, {n})") for n in range(count)
    ]


def report(assignment, *earlier):
    with open_book(assignment) as book:
        return SimilarityReport.of(book.grades(), earlier, READERS)


def pairs(assignment, *earlier):
    return [(p.a.label, p.b.label) for p in report(assignment, *earlier).comparison.pairs]


def pointer(assignment):
    with open_book(assignment) as book:
        return concerns.same_files(book.grades())


def code_hashes(source):
    return {each.hash for each in fingerprints(source, is_code=True) if each.kind is Kind.CODE}


def test_names_comments_layout_and_order_leave_the_codes_fingerprints_alone():
    assert code_hashes(ODD) == code_hashes(DISGUISED) != set()
    assert code_hashes("f(a, 'x', b, c)") == code_hashes('f(a, r"x", b, c)')
    assert code_hashes("y = x.mean(axis=0)").isdisjoint(code_hashes("y = x.sum(axis=0)"))


@pytest.mark.parametrize(
    "broken", ["print 'old'", "%time f(", '"""never closed', "'" * 9999, ")))"]
)
def test_code_that_is_not_python_hides_nothing_before_it(broken):
    assert code_hashes(ODD) <= code_hashes(ODD + broken)


def test_a_disguised_copy_is_first_with_its_shared_parts_marked(tmp_path, capsys):
    sent = [
        Wrote("ana", 10, code=ODD, essay=ESSAY),
        Wrote("=bo", 10, code=DISGUISED, essay=ESSAY.upper()),
    ]
    assignment = record(tmp_path, sent + others())
    before = (tmp_path / "gradebook.sqlite").read_bytes()
    write_similar(assignment, [], None)
    header, *rows = lms_kit.rows((assignment.results / "similar.csv").read_bytes())
    assert header[:3] == ["student_a", "student_b", "score"]
    assert [row[:2] for row in rows] == [["'=bo", "ana"]]
    page = (assignment.results / "similar.html").read_text()
    marked = re.findall(r"<mark>(.*?)</mark>", page, re.DOTALL)
    assert "spare = sorted(halves, reverse=True)[::-1]" in marked
    assert "backup = sorted(parts, reverse = True)[::-1]" in marked
    assert "&lt;b&gt;rubber" in page
    assert "Split it up" in page
    assert "Split it up" not in "".join(marked)
    assert "=bo and ana. Shared: " in capsys.readouterr().out
    assert (tmp_path / "gradebook.sqlite").read_bytes() == before


def test_what_many_wrote_alike_is_no_evidence(tmp_path):
    alike = [Wrote(f"a{n}", 10, code=ODD, essay=ESSAY) for n in range(6)]
    assert pairs(record(tmp_path, alike + others())) == []


def test_the_handout_is_no_evidence_even_if_only_two_kept_it(tmp_path):
    kept = [Wrote("ana", 10, code=ODD), Wrote("bo", 10, code=DISGUISED)]
    assignment = record(tmp_path, kept + others())
    assert pairs(assignment) == [("ana", "bo")]
    kit.write(assignment.handout, kit.ipynb(ODD))
    assert pairs(assignment) == []


def test_padding_or_moving_the_copy_to_a_module_does_not_lower_its_score(tmp_path):
    padding = "\n".join(f"unused = table.column{n}(1, 2, {n})" for n in range(200))
    scores = []
    for folder, copy in (
        ("plain", {"code": DISGUISED}),
        ("hidden", {"code": padding, "module": DISGUISED}),
    ):
        sent = [Wrote("ana", 10, code=ODD), Wrote("bo", 10, **copy), *others()]
        scores.append(report(record(tmp_path / folder, sent)).comparison.pairs[0].score)
    assert scores[1] >= scores[0] > 0.5


def test_the_same_rare_wrong_value_counts_unless_the_mistake_was_foreseen(tmp_path):
    def wrong(student, got, mistake=""):
        failure = Failure("No.", got=got, mistake=mistake)
        return Wrote(student, Result(Status.GRADED, "", (TestResult(TESTS[0], failure),)))

    sent = [wrong("ana", "41.97"), wrong("bo", "41.97"), wrong("cy", "41.5")]
    sent += [wrong("di", "84", "doubles"), wrong("ed", "84", "doubles")]
    found = report(record(tmp_path, sent + others()))
    shared = {
        (p.a.student, p.b.student): found.wrong_values(p)
        for p in found.comparison.pairs
        if p.shares[Kind.WRONG_VALUES]
    }
    assert shared == {("ana", "bo"): {"q": ("41.97",)}}


def test_the_class_report_points_to_identical_files_however_many_sent_them(tmp_path):
    same = [Wrote(name, 10, code=ODD, remark="one file") for name in "abcdef"]
    assignment = record(tmp_path, same + others())
    assert pairs(assignment) == [("a", name) for name in "bcdef"]
    with open_book(assignment) as book:
        page = pages.class_report(book.grades()).decode()
    assert "These sent the same file: a and b and c and d and e and f." in page
    assert "Nobody." not in page


def test_the_handout_sent_back_twice_is_no_pair(tmp_path):
    same = [Wrote(name, 0, code=ODD, remark="one file") for name in "ab"]
    assignment = record(tmp_path, same + others())
    kit.write(assignment.handout, same[0].files["hw.ipynb"])
    assert (pairs(assignment), pointer(assignment)) == ([], "")


@pytest.mark.parametrize(
    "upload",
    [
        SubmissionSource("canvas", serial=990017),
        SubmissionSource("gradescope", time=datetime(2027, 3, 1, 9, 0, 5, 123456, UTC)),
    ],
)
def test_members_of_a_team_are_no_pair_but_each_is_one_with_an_outsider(tmp_path, upload):
    team = [
        Wrote(n, 10, replace(upload, ids=(n,)), code=ODD, remark="one file") for n in ("ana", "bo")
    ]
    assignment = record(tmp_path, [*team, Wrote("cy", 10, code=DISGUISED), *others()])
    assert (pairs(assignment), pointer(assignment)) == ([("ana", "cy"), ("bo", "cy")], "")


def test_a_member_who_also_sent_the_teams_work_alone_is_no_pair_with_the_team(tmp_path):
    sent = [Wrote("red", 10, code=ODD), Wrote("bo", 10, code=DISGUISED), *others()]
    assignment = lms_kit.configure(tmp_path, "matches: {red: [ana, bo]}")
    with lms_kit.service_for(assignment) as service:
        lms_kit.add_roster(service.book, "username\nana\nbo")
        lms_kit.take_in(service, sent[:1])
        lms_kit.take_in(service, sent[1:])
        assert len(service.book.grades().grades) == len(sent)
    assert pairs(assignment) == []


@pytest.mark.parametrize("given", ["autumn", "autumn.zip"])
def test_an_earlier_term_is_compared_with_this_one_and_not_with_itself(tmp_path, given):
    old = [Wrote("old", 10, code=ODD), Wrote("x", 10, essay=ESSAY), Wrote("y", 10, essay=ESSAY)]
    record(tmp_path / "autumn", old)
    kit.write(
        tmp_path / "autumn.zip",
        kit.zipped({f"{each.student}.ipynb": each.files["hw.ipynb"] for each in old}),
    )
    lms_kit.configure(tmp_path / "autumn", "attempt: best")  # which opening it would record
    before = (tmp_path / "autumn/gradebook.sqlite").read_bytes()
    assignment = record(tmp_path / "spring", [Wrote("ana", 10, code=DISGUISED), *others()])
    assert pairs(assignment) == []
    assert pairs(assignment, tmp_path / given, tmp_path / given) == [("ana", f"old ({given})")]
    assert (tmp_path / "autumn/gradebook.sqlite").read_bytes() == before


def test_the_wrong_earlier_term_is_refused(tmp_path):
    assignment = record(tmp_path / "spring", others())
    with pytest.raises(UserError, match="is this course"):
        report(assignment, assignment.root)
    with pytest.raises(UserError, match="ungraded has no work"):
        report(assignment, kit.make_course(tmp_path / "ungraded"))
    with pytest.raises(UserError, match="essay.pdf has no work on `hw`"):
        report(assignment, kit.write(tmp_path / "essay.pdf", "%PDF"))
