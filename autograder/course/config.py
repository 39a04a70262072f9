"""grading.yml: its keys, and what to say when one is wrong."""

import difflib
import re
import unicodedata
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from autograder.errors import UserError

FILENAME = "grading.yml"

Show = Literal["nothing", "inputs", "all"]  # how much feedback says about a failed hidden test


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _allow_bare_key(cls, value: Any) -> Any:
        return {} if value is None else value

    def over(self, base: Self) -> Self:
        """Return `base`, overridden by the values that are set here."""
        return base.model_copy(update=self.model_dump(exclude_none=True))


class LimitSettings(_Section):
    """Limits on a student's code. One that is unset is derived from what the solution uses."""

    seconds: float | None = Field(
        default=None, gt=0, allow_inf_nan=False, description="a number of seconds, like 30"
    )
    memory_mb: int | None = Field(
        default=None, ge=64, description="64 or more megabytes, like 2048"
    )
    disk_mb: int | None = Field(default=None, gt=0, description="a number of megabytes, like 1024")


class LateSettings(_Section):
    grace_minutes: int | None = Field(default=None, ge=0, description="whole minutes, like 15")
    percent_per_day: float | None = Field(
        default=None, ge=0, le=100, description="a number from 0 to 100, like 10"
    )
    max_percent: float | None = Field(
        default=None, ge=0, le=100, description="a number from 0 to 100, like 50"
    )
    canvas_deducts: bool | None = Field(default=None, description="true or false")
    moodle_deducts: bool | None = Field(default=None, description="true or false")


def _moment(text: object) -> datetime:
    # A day alone could mean its first minute or its last.
    if not isinstance(text, str) or not re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d", text):
        raise ValueError(text)
    return datetime.fromisoformat(text)


_Due = Annotated[datetime, BeforeValidator(_moment)]
_Extension = Annotated[
    datetime | None, BeforeValidator(lambda text: None if text == "waived" else _moment(text))
]
_Ids = Annotated[list[str], BeforeValidator(lambda ids: [ids] if isinstance(ids, str) else ids)]
_LIMITS = Field(default=LimitSettings(), description="keys indented below it, like `seconds: 30`")
_LATE = Field(
    default=LateSettings(), description="keys indented below it, like `percent_per_day: 10`"
)
_PYTHON = Field(default=None, description="the path of an environment, like /opt/conda/envs/ds")


class AssignmentSettings(_Section):
    title: str | None = Field(default=None, description='text, like "Least squares"')
    limits: LimitSettings = _LIMITS
    python: str | None = _PYTHON
    due: _Due | None = Field(default=None, description="a date and time, like 2027-03-05 23:59")
    opens: _Due | None = Field(default=None, description="a date and time, like 2027-02-26 09:00")
    closes: _Due | None = Field(default=None, description="a date and time, like 2027-03-10 23:59")
    weight: float = Field(default=1, ge=0, allow_inf_nan=False, description="a number, like 2")
    droppable: bool = Field(default=True, description="true or false")
    late: LateSettings = _LATE
    extensions: dict[str, _Extension] = Field(
        default={}, description="a line for each, like `zokafor: 2027-03-08 23:59` or `ali: waived`"
    )
    attempt: Literal["latest", "best"] = Field(default="latest", description="latest or best")
    show: Show | dict[str, Show] | None = Field(
        default=None, description="nothing, inputs or all, or a line for each, like `q3: nothing`"
    )
    column: str | None = Field(default=None, description='its name in the LMS, like "Homework 1"')
    matches: dict[str, _Ids] = Field(
        default={}, description='a line for each, with ids in quotes, like `team_red: ["41", "42"]`'
    )


NAME = r"^\w[\w.-]*$"  # of an assignment
_Assignments = Annotated[
    dict[Annotated[str, Field(pattern=NAME)], AssignmentSettings],
    BeforeValidator(lambda entries: {} if entries is None else entries),
]


class Settings(_Section):
    seed: int = Field(description="a long random whole number, like `seed: 73920184657201938`")
    limits: LimitSettings = _LIMITS
    python: str | None = _PYTHON
    timezone: ZoneInfo | None = Field(default=None, description="a name like Europe/Berlin")
    late: LateSettings = _LATE
    slip_days: int = Field(default=0, ge=0, description="a whole number of days, like 3")
    drop_lowest: int = Field(default=0, ge=0, description="a number of assignments, like 1")
    assignments: _Assignments = Field(
        description="each assignment's folder name indented below it, like `least_squares:`"
    )

    def lateness(self, assignment: str) -> LateSettings:
        return self.assignments[assignment].late.over(self.late)

    def due_before(self, assignment: str) -> list[str]:
        """Return the assignments whose deadline comes first. A tie goes by the file's order."""
        dues = {name: self._local(own.due) for name, own in self.assignments.items() if own.due}
        in_order = sorted(dues, key=dues.__getitem__)
        return in_order[: in_order.index(assignment)] if assignment in dues else []

    def _local(self, time: datetime) -> datetime:
        return time if time.tzinfo else time.replace(tzinfo=self.timezone)

    @model_validator(mode="after")
    def _check_deadlines(self) -> Self:
        for name, each in self.assignments.items():
            where = f"{FILENAME}, `assignments.{name}"
            times = {
                key: time for key in ("opens", "due", "closes") if (time := getattr(each, key))
            }
            if times and not self.timezone:
                raise UserError(
                    f"{where}.{next(iter(times))}`: in which time zone? "
                    "Add a line like `timezone: Europe/Berlin` at the top."
                )
            for first, second in pairwise(times):
                if self._local(times[second]) < self._local(times[first]):
                    raise UserError(f"{where}.{second}`: it is before `{first}`. Check the dates.")
            if not each.due and (each.extensions or each.late.percent_per_day):
                raise UserError(f"{where}`: nothing can be late without `due:`. Add it.")
        return self


_SECTIONS: dict[str, type[_Section]] = {"limits": LimitSettings, "late": LateSettings}
_TEXT = "tag:yaml.org,2002:str"


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which would silently lose a setting, and reads keys as text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"`{name}` is set twice", key.start_mark)
            seen.add(name)
            if isinstance(key, yaml.ScalarNode) and name != "<<":
                key.tag = _TEXT  # or the student 00123 would be the octal number 83
                key.value = unicodedata.normalize("NFC", name)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def load(path: Path) -> Settings:
    try:
        return Settings.model_validate(yaml.load(path.read_bytes(), _Loader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(
            f"{FILENAME}, line {line}: {error.problem}. Write each setting once, as `key: value`, "
            "indented with spaces; put text that holds a colon in quotes."
        ) from None
    except yaml.YAMLError:
        raise UserError(f"{FILENAME} is not UTF-8 text. Save it again as UTF-8.") from None
    except ValidationError as error:
        raise UserError("\n".join(map(_explain, error.errors()))) from None


def suggest(word: str, choices: list[str]) -> str:
    nearest = difflib.get_close_matches(word.lower(), choices, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean `{nearest[0]}`?"
    return "The choices are " + ", ".join(f"`{choice}`" for choice in choices) + "."


def _explain(error: ErrorDetails) -> str:
    keys = [str(key) for key in error["loc"]]
    if not keys:
        return f"{FILENAME} should hold `seed:` and `assignments:`, each on a line of its own."
    if keys[-1] == "[key]":
        return (
            f"{FILENAME}, `assignments`: {error['input']!r} cannot name an assignment. "
            "Use letters, digits and underscores."
        )
    where = f"{FILENAME}, `{'.'.join(keys)}`"
    if keys[0] == "assignments" and len(keys) == 2:
        return f"{where}: {error['input']!r} is not a setting. Indent `title:` or `limits:` below."
    section, (key, *below) = (
        (AssignmentSettings, keys[2:])
        if keys[0] == "assignments" and keys[2:]
        else (Settings, keys)
    )
    fields = section.model_fields
    if key in _SECTIONS and below:
        fields, key = _SECTIONS[key].model_fields, below[0]
    if key not in fields:
        return f"{where}: there is no such key. {suggest(key, list(fields))}"
    is_missing = error["type"] == "missing" or error["input"] is None
    problem = "it is missing" if is_missing else f"{error['input']!r} will not do"
    return f"{where}: {problem}. Write {fields[key].description}."
