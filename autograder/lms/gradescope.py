"""Gradescope's export: `submission_<id>/` folders, and a YAML file that says whose each is.

It takes no grades back, and its grades sheet reads as a plain roster.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from autograder.errors import UserError
from autograder.roster.spreadsheet import moment
from autograder.submissions.archives import Entry, Unusable
from autograder.submissions.source import FileAttribution, SubmissionSource

_METADATA = "submission_metadata.yml"
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all text, so ids keep their zeros


def claims(entries: list[Entry]) -> Iterator[FileAttribution]:
    metadata = next((entry for entry in entries if str(entry.path) == _METADATA), None)
    if not metadata:
        return
    try:
        folders = yaml.load(metadata.read(), _LOADER).items()
        owners = {folder: list(_submitters(facts)) for folder, facts in folders}
    except (Unusable, yaml.YAMLError, AttributeError, LookupError, TypeError):
        raise UserError(f"{_METADATA} is damaged. Export the submissions again.") from None
    for entry in entries:
        for student, source in owners.get(entry.path.parts[0], ()):
            sent = entry.below_top() if entry.path.parent.parts else entry
            yield FileAttribution(student, source, sent, entry.path)


def _submitters(facts: Any) -> Iterator[tuple[str, SubmissionSource]]:
    time = moment(facts.get(":created_at", ""))
    for each in facts[":submitters"]:
        ids = tuple(filter(None, (each.get(":email"), each.get(":sid"))))
        name = each.get(":name", "")
        yield (*ids, name)[0], SubmissionSource("gradescope", ids, name, time)
