"""The feedback pages and the class report: each one file, with nothing loaded from elsewhere."""

import hashlib
import re
import statistics
from collections import Counter

import jinja2
from markupsafe import Markup, escape

from autograder.gradebook.update import ClassResults
from autograder.reports import words

_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')
_MAX_NAME_BYTES = 200


def feedback_name(student: str) -> str:
    """The student's own name, unless that could not be a file's."""
    name = _UNSAFE_IN_NAME.sub("_", student).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    if name != student:
        name += "-" + hashlib.sha256(student.encode()).hexdigest()[:8]
    return f"{name}.html"


def feedback(graded: ClassResults, student: str) -> bytes:
    template = _TEMPLATES.get_template("feedback.html")
    return template.render(graded=graded, student=student, result=graded.results[student]).encode()


def class_report(graded: ClassResults) -> bytes:
    results = graded.results.values()
    scores = graded.totals
    page = _TEMPLATES.get_template("report.html").render(
        graded=graded,
        scored=len(scores),
        median=statistics.median(scores) if scores else None,
        passes=Counter(v.test.id for result in results for v in result.verdicts if not v.failure),
        concerns={s: why for s, r in graded.results.items() if (why := words.concern(r))},
        tally=words.tally(results),
    )
    return page.encode()


def _prose(text: str) -> Markup:
    """Escaped, with `backticks` set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("autograder.reports"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters.update(
    points=words.points, note=words.note, prose=_prose, feedback_name=feedback_name
)
