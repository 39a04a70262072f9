"""Spreadsheets as people save them, read as text so that ids keep their zeros."""

import contextlib
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import islice
from pathlib import Path

import dateutil.parser

from autograder.errors import UserError
from autograder.files import decoded
from autograder.roster.names import normalize_name

Row = list[str]
_MAX_TITLE_ROWS = 30
_LAST_LINE = "\uffff"  # not a character, so no file has it


@dataclass(frozen=True)
class Sheet:
    name: str
    header: Row
    rows: dict[int, Row]  # by number, each as long as the header

    @cached_property
    def _keys(self) -> list[str]:
        return [normalize_name(cell) for cell in self.header]

    def columns(self, *titles: str) -> list[int]:
        """Those with any of these headers, in any case or spacing."""
        wanted = set(map(normalize_name, titles))
        return [index for index, key in enumerate(self._keys) if key in wanted]

    def column(self, *titles: str) -> int | None:
        return next(iter(self.columns(*titles)), None)


def read_sheet(path: Path, is_header: Callable[[Row], bool], expected: str) -> Sheet:
    """`expected` finishes the sentence for a file that has no such header."""
    found = []
    for table in _readings(path):
        with contextlib.suppress(csv.Error):  # with the wrong separator, a quote may never close
            for number, row in enumerate(islice(table, _MAX_TITLE_ROWS), 1):
                if is_header(header := [cell.strip() for cell in row]):
                    found.append((number, header, table))
                    break
    if not found:
        raise UserError(f"{path.name} has no header row that {expected}.")
    number, header, table = min(found, key=lambda each: (each[0], -len(each[1])))
    try:
        return Sheet(path.name, header, dict(_body(path, header, table, number + 1)))
    except csv.Error:
        raise UserError(f"{path.name} has a quote that is never closed.") from None


def cell(row: Row, index: int | None) -> str:
    return "" if index is None else unicodedata.normalize("NFC", row[index].strip())


def number(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    found = re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text.strip())
    return float(found[0].replace(",", ".")) if found else None


def maximum(text: str) -> float | None:
    """Like `number`, but 1,000 and 1.000 are nothing: either could be one or a thousand."""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text.strip()):
        return None
    return number(re.sub(r"[.,\s](?=\d{3}[.,])", "", text))


def moment(text: str) -> datetime | None:
    """A date and time that can be read one way only: year first, or with the month in English."""
    if re.search(r"\d:\d\d", text) and re.search(r"\d{4}-|[A-Za-z]{3}.*\d{4}", text):
        with contextlib.suppress(ValueError, OverflowError):
            return dateutil.parser.parse(text)
    return None


def _readings(path: Path) -> Iterator[Iterator[Row]]:
    content = path.read_bytes()
    if content.startswith(b"PK\3\4"):
        yield from _worksheets(path.name, content)
        return
    if (text := decoded(content)) is None:
        raise UserError(f"{path.name} is not text that can be read. Save it as CSV UTF-8.")
    for separator in ",;\t|":
        yield _delimited(text, separator)


def _delimited(text: str, separator: str) -> Iterator[Row]:
    """Yield the rows, with cells of any length. Raise `csv.Error` if a quote is never closed.

    Such a quote takes in the rest of the file without complaint, so a last line is added to tell.
    """
    csv.field_size_limit(max(csv.field_size_limit(), 2 * len(text)))
    lines = io.StringIO(f"{text}\n{_LAST_LINE}", newline="")
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        if row == [_LAST_LINE]:
            return
        if row and row[-1].endswith(_LAST_LINE):
            raise csv.Error
        yield row


def _worksheets(name: str, content: bytes) -> Iterator[Iterator[Row]]:
    from openpyxl import load_workbook  # slow to import

    try:
        book = load_workbook(io.BytesIO(content), data_only=True)
    except Exception as error:  # of zipfile, XML or openpyxl
        raise UserError(f"{name} is not an Excel workbook. Save it as CSV or .xlsx.") from error
    for each in book.worksheets:
        yield (["" if value is None else str(value) for value in row] for row in each.values)


def _body(path: Path, header: Row, table: Iterator[Row], first: int) -> Iterator[tuple[int, Row]]:
    for number, row in enumerate(table, first):
        if "".join(row[len(header) :]).strip():
            raise UserError(
                f"{path.name}, row {number} has more cells than the header. "
                "Put quotes around a cell that holds the separator."
            )
        if "".join(row).strip() and row != header:
            yield number, (row + [""] * len(header))[: len(header)]
