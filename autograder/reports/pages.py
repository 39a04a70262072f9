"""The feedback pages and the class report: each one file, with nothing loaded from elsewhere."""

import hashlib
import re
import statistics
from collections import Counter

import jinja2
from markupsafe import Markup, escape

from autograder.gradebook.standing import ClassResults
from autograder.reports import words

_UNSAFE_IN_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^\.')
_MAX_NAME_BYTES = 200


def feedback_name(student: str) -> str:
    return safe_name(student, ".html")


def safe_name(stem: str, suffix: str) -> str:
    """The stem itself, unless that could not be a file's."""
    name = _UNSAFE_IN_NAME.sub("_", stem).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    if name != stem:
        name += "-" + hashlib.sha256(stem.encode()).hexdigest()[:8]
    return name + (suffix if re.fullmatch(r"\.\w{1,9}", suffix) else "")


def feedback(graded: ClassResults, student: str) -> bytes:
    template = _TEMPLATES.get_template("feedback.html")
    standing = graded.standings[student]
    page = template.render(
        graded=graded, student=student, standing=standing, result=standing.result
    )
    return page.encode()


def class_report(graded: ClassResults) -> bytes:
    results = graded.results.values()
    scores = graded.totals
    page = _TEMPLATES.get_template("report.html").render(
        graded=graded,
        scored=len(scores),
        median=statistics.median(scores) if scores else None,
        passes=Counter(v.test.id for result in results for v in result.verdicts if not v.failure),
        concerns=words.concerns(graded),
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
    points=words.points,
    counted=words.counted,
    note=words.note,
    prose=_prose,
    feedback_name=feedback_name,
)
