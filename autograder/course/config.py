"""grading.yml: its keys, and what to say when one is wrong."""

import difflib
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from autograder.errors import UserError

FILENAME = "grading.yml"


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _allow_bare_key(cls, value: Any) -> Any:
        return {} if value is None else value


class LimitSettings(_Section):
    """What is left unset follows from the reference's own time and memory."""

    seconds: float | None = Field(
        default=None, gt=0, allow_inf_nan=False, description="a number of seconds, like 30"
    )
    memory_mb: int | None = Field(
        default=None, ge=64, description="64 or more megabytes, like 2048"
    )
    disk_mb: int | None = Field(default=None, gt=0, description="a number of megabytes, like 1024")

    def over(self, base: "LimitSettings") -> "LimitSettings":
        return base.model_copy(update=self.model_dump(exclude_none=True))


_LIMITS = Field(default=LimitSettings(), description="keys indented below it, like `seconds: 30`")


class AssignmentSettings(_Section):
    title: str | None = Field(default=None, description='text, like "Least squares"')
    limits: LimitSettings = _LIMITS


class Settings(_Section):
    seed: int = Field(description="a long random whole number, like `seed: 73920184657201938`")
    limits: LimitSettings = _LIMITS
    assignments: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], AssignmentSettings] = Field(
        description="each assignment's folder name indented below it, like `least_squares:`"
    )


_SECTIONS: dict[str, type[_Section]] = {
    "limits": LimitSettings,
    "assignments": AssignmentSettings,
}


class _Loader(yaml.SafeLoader):
    """YAML lets a repeated key silently replace the first, which here would lose a setting."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"`{name}` is set twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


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
            "Use letters, digits and underscores, in quotes if it is all digits."
        )
    where = f"{FILENAME}, `{'.'.join(keys)}`"
    if keys[0] == "assignments" and len(keys) == 2:
        return f"{where}: {error['input']!r} is not a setting. Indent `title:` or `limits:` below."
    parents = [
        key for index, key in enumerate(keys[:-1]) if index != 1
    ]  # less an assignment's name
    fields = (_SECTIONS[parents[-1]] if parents else Settings).model_fields
    if keys[-1] not in fields:
        return f"{where}: there is no such key. {suggest(keys[-1], list(fields))}"
    problem = "it is missing" if error["type"] == "missing" else f"{error['input']!r} will not do"
    return f"{where}: {problem}. Write {fields[keys[-1]].description}."
