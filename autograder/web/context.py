"""One request, with its form, who sent it and the assignment that it is about."""

import contextlib
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from fastapi import Request
from fastapi.responses import HTMLResponse, Response
from starlette.datastructures import FormData, UploadFile

from autograder.errors import UserError
from autograder.gradebook.accounts import Account, Role
from autograder.gradebook.adjustments import MAX_COMMENT
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.store import Gradebook
from autograder.lti.urls import ToolUrls
from autograder.reports.folder import write_reports
from autograder.reports.pages import safe_name
from autograder.reports.words import points
from autograder.results import printable
from autograder.roster.people import Person
from autograder.roster.spreadsheet import number
from autograder.web.errors import NotFound
from autograder.web.queue import AssignmentQueue
from autograder.web.responses import TEMPLATES, redirect, url
from autograder.web.state import AppState

if TYPE_CHECKING:
    from autograder.lti.tool import Tool


@dataclass
class RequestContext:
    request: Request
    account: Account | None = None
    session: str = ""  # its token
    person: Person | None = None  # if a student sent it
    csrf: str = ""  # what this visitor's forms must carry
    form: FormData = field(default_factory=FormData)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))  # when all of it had come
    stack: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)

    @property
    def state(self) -> AppState:
        state: AppState = self.request.app.state.app
        return state

    @property
    def gradebook(self) -> Gradebook:
        return self.state.gradebook

    @property
    def lti(self) -> "Tool":
        if not self.state.lti:
            raise NotFound
        return self.state.lti

    @property
    def tool_urls(self) -> ToolUrls:
        return ToolUrls(str(self.request.base_url).rstrip("/"))

    @property
    def comes_from_lms(self) -> bool:
        """Whether an LMS can sign this visitor in again."""
        if self.person:
            return self.person.comes_from_lms
        return self.account is not None and self.account.is_lms_staff

    @property
    def actor(self) -> str:
        """Who the record says it was."""
        return self.person.student if self.person else (self.account and self.account.name) or ""

    @property
    def display_name(self) -> str:
        return (self.person and self.person.name) or self.actor

    @property
    def is_instructor(self) -> bool:
        return self.account is not None and self.account.role is Role.INSTRUCTOR

    @property
    def queue(self) -> AssignmentQueue:
        if not (queue := self.state.queues.get(self.request.path_params["name"])):
            raise NotFound
        return queue

    @cached_property
    def book(self) -> AssignmentBook:
        return self.queue.book

    def look_for_changed_files(self) -> None:
        """Reload the assignment that the address names, or any if it names none."""
        named = "name" in self.request.path_params
        for queue in [self.queue] if named else self.state.queues.values():
            queue.reload_if_changed()

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        content = TEMPLATES.get_template(f"{template}.html").render(values, context=self, url=url)
        return HTMLResponse(content.encode(errors="replace"), status)

    def to_tab(self, *path: str, **query: object) -> Response:
        """Start whatever the request has queued, and go to one of the assignment's staff pages."""
        self.queue.dispatch()
        return redirect(url("staff", "assignments", self.book.name, *path, **query))

    def write_reports(self) -> None:
        """Keep the folder that `grade` left from contradicting what was published or exported."""
        write_reports(self.book.official_grades(), self.book.assignment.results)

    def text(self, name: str, limit: int = MAX_COMMENT) -> str:
        value = self.form.get(name)
        text = value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""
        if len(text) > limit:
            raise UserError(f"The {name} is longer than {limit} characters. Shorten it.")
        return printable(text, limit)

    def address(self) -> str:
        """Return the address that the form says people reach this server at."""
        address = (self.text("address", 200) or str(self.request.base_url)).rstrip("/")
        if not re.fullmatch(r"https?://[^/\s]+", address):
            raise UserError(f"{address} is not an address like https://grading.example.edu.")
        return address

    def ids(self, name: str) -> list[int]:
        """Return the values of a field that holds the ids of things in the gradebook."""
        values = (each for each in self.form.getlist(name) if isinstance(each, str))
        return [int(each) for each in values if each.isdecimal() and len(each) < 18]

    def id(self, name: str) -> int:
        return next(iter(self.ids(name)), 0)

    def points(self, maximum: float) -> float:
        if (value := number(given := self.text("points"))) is None or value > maximum:
            raise UserError(f"{given!r} is not a score. Give a number from 0 to {points(maximum)}.")
        return value

    def uploads(self, name: str) -> list[UploadFile]:
        sent = self.form.getlist(name)
        return [each for each in sent if isinstance(each, UploadFile) and each.filename]

    def saved(self, name: str) -> list[Path]:
        """Save a field's files under their own names, until the request is over."""
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        paths = []
        for upload in self.uploads(name):
            if (path := folder / filename(upload)).exists():
                raise UserError(f"Two of the files are called {path.name}. Rename one.")
            with path.open("wb") as file:
                shutil.copyfileobj(upload.file, file)
            paths.append(path)
        return paths


def filename(upload: UploadFile) -> str:
    path = PureWindowsPath(printable(upload.filename or "", 1000))  # splits at either slash
    return safe_name(path.stem, path.suffix)
