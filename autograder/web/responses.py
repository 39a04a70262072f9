"""Pages, addresses, redirects and downloads."""

from collections.abc import Iterable
from urllib.parse import quote, urlencode

import jinja2
from fastapi.responses import RedirectResponse, Response

from autograder.reports import pages

# The app's pages, and behind them the parts that they share with the reports.
_LOADERS = jinja2.PackageLoader("autograder.web"), jinja2.PackageLoader("autograder.reports")
TEMPLATES = pages.TEMPLATES.overlay(loader=jinja2.ChoiceLoader(_LOADERS))
TEMPLATES.filters["lookup"] = lambda key, table: table[key]


def url(*parts: object, **query: object) -> str:
    path = "/" + "/".join(quote(str(part), safe="") for part in parts)
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return f"{path}?{given}" if given else path


def content_policy(framed_by: Iterable[str] = (), posts_to: Iterable[str] = ()) -> str:
    """Return what a page may load, which origins may frame it, and where its forms may go."""
    ancestors, targets = " ".join(framed_by) or "'none'", " ".join(posts_to) or "'self'"
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        f"connect-src 'self'; form-action {targets}; base-uri 'none'; frame-ancestors {ancestors}"
    )


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def download(name: str, content: bytes) -> Response:
    """Send a file that the browser saves and never shows, whatever it holds."""
    header = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, 200, {"Content-Disposition": header}, "application/octet-stream")
