"""Untrusted text as HTML that can only be read. Whatever is not escaped goes through `clean`."""

import base64
import functools
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import nh3
from markupsafe import Markup, escape

from autograder.results import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_TEXT = 50_000  # characters shown of one cell, or of one output
_MAX_LINES = 1000
_MAX_FORMULA = 2000
_TAGS = """a b blockquote br caption code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p pre
s small span strong sub sup table tbody td tfoot th thead tr u ul"""
_MATHML = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub
msubsup msup mtable mtd mtext mtr munder munderover"""
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "math": {"display"},
    **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    **{tag: {"accent", "stretchy", "fence", "form"} for tag in ("mo", "mover", "munder")},
    "mi": {"mathvariant"},
    "mfrac": {"linethickness"},
}
_ADDRESSES = {"href": re.compile(r"https?://"), "src": re.compile(r"data:image/[\w+]+;base64,")}
_MACRO = re.compile(r"\\(newcommand|newenvironment|def|let|DeclareMathOperator)\b")


def clean(html: str) -> Markup:
    return Markup(_cleaner().clean(html))


def prose(text: str) -> Markup:
    """A message, with `backticks` set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@functools.lru_cache(1000)
def remark(text: str) -> Markup:
    """Prose by staff, which may also hold $formulas$."""
    return clean(_parser(is_plain=True).renderInline(text)) if "$" in text else prose(text)


def markdown(text: str, attachments: Mapping[str, str] | None = None) -> Markup:
    """As Jupyter shows it. `attachments` are the `data:` addresses of pasted images, by name."""
    unused = dict(attachments or {})  # each is shown once, or a short cell could make a huge page
    html = _parser(is_plain=False).render(printable(text, MAX_TEXT))
    return clean(re.sub(r'(?<=src=")attachment:([^"]*)', lambda m: unused.pop(m[1], ""), html))


def coloured(code: str) -> Markup:
    from pygments import highlight  # slow to import
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    text = printable(code, MAX_TEXT)
    return Markup(highlight(text, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)))


def lines(code: str) -> list[str]:
    found = printable(code.replace("\r\n", "\n"), MAX_TEXT).rstrip().split("\n")
    return found if len(found) <= _MAX_LINES else [*found[:_MAX_LINES], "…"]


def image_address(kind: str, content: str) -> str:
    """Browsers run no script in an SVG that is shown by `<img>`."""
    if kind == "image/svg+xml":
        content = base64.b64encode(content.encode(errors="replace")).decode()
    return f"data:{kind};base64,{re.sub('[^A-Za-z0-9+/=]', '', content)}"


@functools.cache
def _cleaner() -> nh3.Cleaner:
    def allow(tag: str, attribute: str, value: str) -> str | None:
        return value if attribute not in _ADDRESSES or _ADDRESSES[attribute].match(value) else None

    return nh3.Cleaner(
        tags={*_TAGS.split(), *_MATHML.split()},
        attributes=_ATTRIBUTES,
        attribute_filter=allow,
        url_schemes={"http", "https", "data"},
    )


@functools.cache
def _parser(*, is_plain: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    if is_plain:
        parser = MarkdownIt("zero").enable("backticks")
    else:
        parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
        parser.disable("reference")  # one long address, used often, would make a huge page
        parser.use(amsmath_plugin, renderer=lambda tex: _formula(tex, {"display_mode": True}))
    options = {"allow_space": not is_plain, "allow_digits": False, "double_inline": True}
    return parser.use(dollarmath_plugin, allow_labels=False, renderer=_formula, **options)


def _formula(tex: str, options: dict[str, Any]) -> str:
    """MathML, which browsers set without a script or a font of ours. Failing that, the TeX."""
    from latex2mathml.converter import convert  # slow to import

    if len(tex) < _MAX_FORMULA and not _MACRO.search(tex):  # a macro can expand without end
        try:
            known = tex.replace("{aligned}", "{align*}")
            return convert(known, display="block" if options["display_mode"] else "inline")
        except Exception:  # it has a class for each kind of slip
            pass
    return f"<code>{escape(tex)}</code>"
