"""The deadlines and limits that nbgrader has for an assignment, as grading.yml would have them."""

from zoneinfo import ZoneInfo

from autograder.course.config import LateSettings, LimitSettings, Settings
from autograder.course.formats.nbgrader.database import Database
from autograder.course.formats.nbgrader.source import Source


def with_nbgraders(settings: Settings, name: str, source: Source) -> Settings:
    """Fill in what `settings` leave unsaid about the assignment called `name`."""
    config, own = source.settings, settings.assignments[name]
    database, known_as = Database(config.database), source.path.parent.name
    due = own.due or database.due(known_as)
    zone = settings.timezone or (ZoneInfo("UTC") if due else None)
    extensions = database.extended_dues(known_as)
    if own.due:  # which may have been put off past them
        moved = own.due if own.due.tzinfo else own.due.replace(tzinfo=zone)
        extensions = {student: until for student, until in extensions.items() if until > moved}
    late = settings.lateness(name)
    if due and config.late_is_zero:
        late = late.over(LateSettings(percent_per_day=100))
    update = {
        "limits": own.limits.over(settings.limits.over(LimitSettings(seconds=config.timeout))),
        "due": due,
        "late": late,
        "extensions": extensions | own.extensions,
    }
    return settings.model_copy(
        update={
            "assignments": settings.assignments | {name: own.model_copy(update=update)},
            "timezone": zone,
        }
    )
