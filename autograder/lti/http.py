"""Calls to a platform. Each has a timeout, follows no redirect, and goes only where it may."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import requests
from pylti1p3.exception import LtiException, LtiServiceException

from autograder.lti.claims import text_at
from autograder.lti.platforms import LtiError, origin
from autograder.results import printable

TIMEOUT = 30.0
_PASSING = 401, 408, 409, 429  # 409 is Moodle's for a second score within one second


class Refused(LtiError):
    """The platform understood a request, and would answer the same again."""


class PlatformSession(requests.Session):  # type: ignore[misc]
    def __init__(self, urls: Iterable[str]) -> None:
        """Allow calls to the origins of these addresses."""
        super().__init__()
        self.origins = set(map(origin, urls)) - {""}
        self.headers["User-Agent"] = "sealed-autograder"

    def send(self, request: Any, **options: Any) -> requests.Response:
        if origin(request.url) not in self.origins:
            where = printable(request.url.partition("?")[0], 200)
            raise LtiError(f"`{where}` is not an HTTPS address of this LMS, so it was not called.")
        response = super().send(request, **options | {"timeout": TIMEOUT, "allow_redirects": False})
        if 300 <= response.status_code < 400:  # which the library would take for success
            raise LtiError("The LMS answered with a redirect, as to a sign-in or maintenance page.")
        return response


@contextlib.contextmanager
def explained() -> Iterator[None]:
    """Turn whatever goes wrong in a call to a platform into an `LtiError`."""
    try:
        yield
    except LtiServiceException as error:
        status, said = error.response.status_code, _reason(error.response)
        message = f"The LMS answered {status}: {printable(said, 300)}"
        is_passing = status in _PASSING or "Rate Limit Exceeded" in said
        raise (Refused if 400 <= status < 500 and not is_passing else LtiError)(message) from None
    except (requests.ConnectionError, requests.Timeout) as error:
        raise LtiError(f"The LMS could not be reached ({type(error).__name__}).") from None
    except LtiException as error:
        raise LtiError(printable(str(error), 300)) from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, AssertionError) as error:
        # The library takes the shape of a platform's JSON on trust.
        raise LtiError(f"The LMS's answer could not be read ({type(error).__name__}).") from None


def _reason(response: requests.Response) -> str:
    """Return the words of a refusal: Canvas's message, any other short text, or the status line."""
    with contextlib.suppress(ValueError):
        if message := text_at(response.json(), "errors", "message"):
            return message
    text = " ".join(response.text.split())
    return text if text and not text.startswith("<") else str(response.reason)
