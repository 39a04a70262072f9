"""One request, once it is known who sent it. Every page but the ways in depends on one of these.

A cookie holds the token that its owner signed in with. Nothing of a request's body is read until
the cookie and the declared size have been accepted.
"""

import contextlib
import hmac
import shutil
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from starlette.datastructures import FormData, UploadFile

from autograder.errors import UserError
from autograder.gradebook.accounts import Account, hashed
from autograder.gradebook.decisions import MAX_COMMENT
from autograder.lms.sheet import number
from autograder.reports import pages
from autograder.reports.words import points
from autograder.results import printable
from autograder.web import limits
from autograder.web.desk import Desk
from autograder.web.limits import Refusal
from autograder.web.office import Office

Role = Literal["staff", "student"]
NOT_FOUND = "There is no such page", "Check the address, or start again from the front page."
_COOKIE_SECONDS = 180 * 24 * 3600


@dataclass
class Visit:
    request: Request
    role: Role | None = None
    account: Account = field(default_factory=lambda: Account(""))
    form: FormData = field(default_factory=FormData)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))  # when all of it had come
    stack: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)

    @property
    def office(self) -> Office:
        office: Office = self.request.app.state.office
        return office

    @property
    def desk(self) -> Desk:
        if not (desk := self.office.desks.get(self.request.path_params["name"])):
            raise Refusal(404, *NOT_FOUND)
        return desk

    @property
    def csrf(self) -> str:
        """Another site can make a browser send the cookie, but cannot read it to work this out."""
        return hashed(f"form {self.token(self.role)}") if self.role else ""

    def token(self, role: Role) -> str:
        return self.request.cookies.get(self._cookie(role), "")

    def remember(self, role: Role, token: str, then: str) -> Response:
        """Sign in or, with no token, out."""
        response = redirect(then)
        response.set_cookie(
            self._cookie(role),
            token,
            max_age=_COOKIE_SECONDS if token else 0,
            secure=self.request.url.scheme == "https",
            httponly=True,
        )
        return response

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        content = pages.render(f"app/{template}.html", visit=self, url=url, **values)
        return HTMLResponse(content, status)

    def text(self, name: str, limit: int = MAX_COMMENT) -> str:
        value = self.form.get(name)
        text = value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""
        if len(text) > limit:
            raise UserError(f"The {name} is longer than {limit} characters. Shorten it.")
        return printable(text, limit)

    def points(self, maximum: float) -> float:
        if (value := number(given := self.text("points"))) is None or value > maximum:
            raise UserError(f"{given!r} is not a score. Give a number from 0 to {points(maximum)}.")
        return value

    def uploads(self, name: str) -> list[UploadFile]:
        sent = self.form.getlist(name)
        return [each for each in sent if isinstance(each, UploadFile) and each.filename]

    def saved(self, name: str) -> list[Path]:
        """The files, under their own names, until the request is over."""
        folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        paths = []
        for upload in self.uploads(name):
            if (path := folder / filename(upload)).exists():
                raise UserError(f"Two of the files are called {path.name}. Rename one.")
            with path.open("wb") as file:
                shutil.copyfileobj(upload.file, file)
            paths.append(path)
        return paths

    def _cookie(self, role: Role) -> str:
        """Browsers share cookies between ports, and two courses may be served side by side."""
        return f"autograder-{role}-{self.request.url.port or 0}"


async def _staff(request: Request) -> AsyncIterator[Visit]:
    visit = Visit(request, "staff")
    if not visit.office.is_staff(visit.token("staff")):
        why = "Open the link that `autograder serve` printed when it started."
        raise Refusal(403, "This page is for staff", why)
    async with visit.stack:
        if request.method == "POST":
            limits.check_size(_declared_size(request), limits.STAFF_BYTES)
            await _read_form(visit)
        yield visit


async def _student(request: Request) -> AsyncIterator[Visit]:
    visit = Visit(request, "student")
    account = await run_in_threadpool(
        visit.office.gradebook.accounts.holder, visit.token("student")
    )
    if not account:
        why = "Open the personal link from your instructor. If it no longer works, ask for another."
        raise Refusal(403, "You are not signed in", why)
    visit.account = account
    async with visit.stack:
        if request.method == "POST":
            visit.office.throttle.charge(account.student, _declared_size(request))
            await _read_form(visit)
        yield visit


Staff = Annotated[Visit, Depends(_staff)]
Student = Annotated[Visit, Depends(_student)]


def _declared_size(request: Request) -> int:
    """The server reads no more than this, unless the body comes in chunks."""
    if "transfer-encoding" in request.headers:
        raise Refusal(411, "That did not say its size", "Send it with a Content-Length header.")
    return int(request.headers.get("content-length", 0))


async def _read_form(visit: Visit) -> None:
    visit.form = await visit.stack.enter_async_context(visit.request.form(max_files=5000))
    visit.time = datetime.now(UTC)
    if not hmac.compare_digest(visit.text("csrf").encode(), visit.csrf.encode()):
        why = "Nothing was changed. Go back, load the page again, and repeat it."
        raise Refusal(403, "That form is out of date", why)


def filename(upload: UploadFile) -> str:
    path = PureWindowsPath(printable(upload.filename or "", 1000))  # splits at either slash
    return pages.safe_name(path.stem, path.suffix)


def url(*parts: object, **query: object) -> str:
    path = "/" + "/".join(quote(str(part), safe="") for part in parts)
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{path}?{given}" if given else path


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def download(name: str, content: bytes) -> Response:
    """Never shown in the browser, whatever it holds."""
    header = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, 200, {"Content-Disposition": header}, "application/octet-stream")
