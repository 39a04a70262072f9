"""What canvasapi leaves to its caller: timeouts, throttling, and where the token may go."""

import contextlib
import os
import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import requests
from canvasapi.course import Course
from canvasapi.exceptions import CanvasException, InvalidAccessToken, ResourceDoesNotExist
from canvasapi.requester import Requester
from requests.adapters import HTTPAdapter

from autograder.errors import UserError
from autograder.results import printable

TOKEN = "CANVAS_TOKEN"
TIMEOUT = 60.0
PAUSES = (0.5, 1, 2, 4, 8, 16, 32)  # between tries

_ADDRESS = re.compile(
    r"(https://[^/@\s]+|http://(?:localhost|127\.0\.0\.1)(?::\d+)?)/courses/(\d+)/assignments/(\d+)"
)


@contextlib.contextmanager
def connect(address: str) -> Iterator[tuple[Any, Any]]:
    """canvasapi's course and assignment, from the address of the assignment's page."""
    if not (found := _ADDRESS.match(address)):
        raise UserError(
            "Give the address of the assignment's page, "
            "like https://canvas.example.edu/courses/12/assignments/5512."
        )
    token = os.environ.get(TOKEN, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise UserError(f"Set {TOKEN} to an access token, from Account > Settings in Canvas.")
    site = found[1].lower().removesuffix(":443")
    requester = Requester(site, "withheld")  # canvasapi logs part of its token
    for scheme in "http://", "https://":
        requester._session.mount(scheme, _Adapter(site, token))
    course = Course(requester, {"id": int(found[2])})
    try:
        with requester._session:
            yield course, course.get_assignment(int(found[3]))
    except InvalidAccessToken:
        raise UserError(f"Canvas does not accept {TOKEN}. Make a new token.") from None
    except ResourceDoesNotExist:
        raise UserError(f"Canvas found nothing. Check {found[0]} in a browser.") from None
    except CanvasException as error:
        reason = printable(str(error).replace(token, "…").strip(), 300)
        raise UserError(f"Canvas refused: {reason}\nIt is safe to run this again.") from None
    except requests.RequestException as error:  # whose text may hold a signed address
        problem = f"{site} did not answer as Canvas does ({type(error).__name__})."
        raise UserError(f"{problem} It is safe to run this again.") from None


class _Adapter(HTTPAdapter):  # type: ignore[misc]
    def __init__(self, site: str, token: str) -> None:
        super().__init__()
        self._site, self._token = site, token

    def send(self, request: Any, **options: Any) -> Any:
        # An upload goes without the token, and the GET that confirms it goes with it.
        wants_token = request.headers.pop("Authorization", None) or request.method == "GET"
        if wants_token and request.url.startswith(f"{self._site}/"):
            request.headers["Authorization"] = f"Bearer {self._token}"
        response = self._patiently(request, options | {"timeout": TIMEOUT})
        if response.status_code == 201 and not wants_token and "Location" in response.headers:
            response.status_code = 303  # the uploaded file's id is there, and may not be here
        following = response.links.get("next", {}).get("url")
        if following and not following.startswith(f"{self._site}/"):
            raise UserError(
                f"This Canvas calls itself {urlsplit(following).netloc}. Use that name."
            )
        return response

    def _patiently(self, request: Any, options: dict[str, Any]) -> Any:
        """A throttled request was not carried out. Any other may have been: only reads repeat."""
        is_read = request.method == "GET"
        for pause in PAUSES:
            try:
                response = super().send(request, **options)
                text = response.content
                is_throttled = response.status_code == 429 or (
                    response.status_code == 403 and b"Rate Limit Exceeded" in text
                )
                if not is_throttled and not (is_read and response.status_code >= 500):
                    return response
            except (requests.Timeout, requests.ConnectionError):
                if not is_read:
                    raise
            time.sleep(pause)
        return super().send(request, **options)
