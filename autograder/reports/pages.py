"""The templates, and the two reports: each one file, with nothing loaded from elsewhere."""

import hashlib
import re
import statistics

import jinja2

from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade, GradeState
from autograder.reports import causes, concerns, markup, words
from autograder.reports.insight import insight
from autograder.reports.score import score_report

_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')
_MAX_NAME_BYTES = 200


def feedback_name(student: str) -> str:
    return safe_name(student, ".html")


def safe_name(stem: str, suffix: str) -> str:
    """Return a file name for any text. One that had to be changed ends in a hash of the text."""
    name = _UNSAFE_IN_NAME.sub("_", stem).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    if name != stem:
        name += "-" + hashlib.sha256(stem.encode()).hexdigest()[:8]
    return name + (suffix if re.fullmatch(r"\.\w{1,9}", suffix) else "")


def feedback(graded: ClassGrades, grade: Grade) -> bytes:
    return render("feedback.html", report=score_report(graded, grade))


def class_report(graded: ClassGrades) -> bytes:
    return render("report.html", graded=graded)


def render(template: str, **values: object) -> bytes:
    return TEMPLATES.get_template(template).render(values).encode(errors="replace")


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.reports"),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.globals.update(
    words=words, causes=causes, concerns=concerns, insight=insight, GradeState=GradeState
)
TEMPLATES.filters.update(
    counted=words.counted,
    feedback_name=feedback_name,
    markdown=markup.markdown,
    median=statistics.median,
    points=words.points,
    prose=markup.prose,
    remark=markup.remark,
    lines=markup.lines,
)
