"""One Moodle assignment: the worksheet that it writes, and what it does with one that comes back."""

import csv
import html
import io
import re
from dataclasses import dataclass
from datetime import datetime

ENGLISH = "Identifier,Full name,Status,Due date,Grade,Maximum grade,Last modified (submission),Online text,Last modified (grade),Feedback comments"
GERMAN = "ID,Vollständiger Name,Status,Fälligkeitsdatum,Bewertung,Bestbewertung,Zuletzt geändert (Abgabe),Texteingabe online,Zuletzt geändert (Bewertung),Feedback als Kommentar"
DUE = datetime(2026, 3, 2, 12)
_DATE = "%A, %d %B %Y, %I:%M %p"


@dataclass
class Participant:
    name: str
    submitted: datetime
    override: datetime = DUE
    extension: datetime | None = None
    online_text: str = ""
    grade: float | None = None
    graded: datetime | None = None
    comment: str = ""  # HTML


@dataclass
class Moodle:
    participants: dict[int, Participant]
    header: str = ENGLISH
    penalty: float = 0  # points that it takes off late work itself

    def worksheet(self):
        writer = csv.writer(text := io.StringIO())
        writer.writerow(self.header.split(","))
        for number, each in self.participants.items():
            status = "Submitted for grading"
            if each.extension:
                status += f" - Extension granted until: {self._date(each.extension)}"
            comment = html.unescape(re.sub("<[^>]*>", "", each.comment))
            about = f"Participant {number}", each.name, status, self._date(each.override)
            work = self._date(each.submitted), each.online_text
            writer.writerow([*about, each.grade, "10.00", *work, self._date(each.graded), comment])
        return text.getvalue()

    def upload(self, content, *, allow_stale=False):
        identifier, *_, grade, _, _, _, modified, comment = self.header.split(",")
        for row in csv.DictReader(io.StringIO(content.decode())):
            each = self.participants[int(row[identifier].split()[1])]
            is_read = self.header == ENGLISH and row[modified] != "-"
            seen = datetime.strptime(row[modified], _DATE) if is_read else datetime.min
            if allow_stale or not each.graded or each.graded <= seen:
                is_late = each.submitted > max(each.override, each.extension or datetime.min)
                each.grade = float(row[grade]) - self.penalty * is_late
                each.comment = row.get(comment, each.comment)

    def grades(self):
        return [each.grade for each in self.participants.values()]

    def _date(self, time):
        if not time:
            return "-"
        return time.strftime(_DATE if self.header == ENGLISH else "Montag, %d. März %Y, %H:%M")
