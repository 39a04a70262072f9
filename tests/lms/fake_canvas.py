"""A Canvas on loopback: one assignment, small pages, and the troubles that a test asks for."""

import contextlib
import email
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "7~inventedQZXJ"
ASSIGNMENT = "/api/v1/courses/12/assignments/55"
PAGE = 2
HANG = "hang"  # carry the request out, and never answer


class Canvas:
    def __init__(self):
        self.submissions, self.files, self.uploads = {}, {}, {}
        self.troubles = []  # (part of "METHOD path", the reply or HANG), each met once
        self.unknown = set()  # user ids that a bulk job does not find
        self.assignment = {
            "name": "HW",
            "published": True,
            "grading_type": "points",
            "due_at": None,
        }
        self.assignment |= {"post_manually": False, "group_category_id": None}
        self.assignment |= {"grade_group_students_individually": False}
        self.scheme = {}  # a letter or GPA assignment's percentages, by the grade's name
        self.groups = []  # of user ids
        self.deducts = None  # no late policy
        self.confirms_uploads = True  # by a redirect, rather than with 201
        self.writes, self.storage_tokens = [], []
        self.closing = threading.Event()

    def enrol(self, user, name, **facts):
        blank = {"score": None, "submitted_at": None, "submission_history": [], "submission_comments": []}  # fmt: skip
        self.submissions[user] = blank | {"id": user + 100, "user_id": user, "assignment_id": 55}
        self.submissions[user] |= {"user": {"sortable_name": name}, **facts}

    def submit(self, user, time, name, content):
        self.files[number := 9000 + len(self.files)] = content
        file = {"id": number, "display_name": name, "url": f"{self.storage}/files/{number}"}
        self.submissions[user]["submitted_at"] = time
        self.submissions[user]["submission_history"] += [{"submitted_at": time, "attachments": [file]}]  # fmt: skip

    def scores(self):
        return {user: each["score"] for user, each in self.submissions.items()}

    def comments(self):
        return [len(each["submission_comments"]) for each in self.submissions.values()]

    def api(self, method, path, headers, body):
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"errors": [{"message": "Invalid"}]}, {"WWW-Authenticate": "Bearer"}
        url = urlsplit(path)
        form = dict(parse_qsl(url.query or body.decode()))
        self.writes += [path] if method != "GET" else []
        match method, *url.path.removeprefix(ASSIGNMENT).split("/")[1:]:
            case ("GET",):
                return (
                    200,
                    self.assignment | {"id": 55, "course_id": 12, "points_possible": 20.0},
                    {},
                )
            case "GET", "submissions":
                start, everyone = (
                    int(form.get("page", 0)),
                    list(map(self._shown, self.submissions.values())),
                )
                link = f'<{self.site}{url.path}?page={start + PAGE}>; rel="next"'
                more = {"link": link} if everyone[start + PAGE :] else {}
                return 200, everyone[start : start + PAGE], more
            case "POST", "submissions", "update_grades":
                self._job = form
                return (200, {"id": 1, "workflow_state": "queued"}, {}) if form else (400, {}, {})
            case "GET", *_, "group_categories", "7", "groups":
                return 200, [{"id": number} for number in range(len(self.groups))], {}
            case "GET", *_, "groups", number, "users":
                return 200, [{"id": user} for user in self.groups[int(number)]], {}
            case "GET", *_, "progress", "1":
                return 200, self._run_job(), {}
            case "GET", *_, "late_policy" if self.deducts is not None:
                return 200, {"late_policy": {"late_submission_deduction_enabled": self.deducts}}, {}
            case "POST", "submissions", _, "comments", "files":
                ticket = {"upload_url": f"{self.storage}/upload", "upload_params": {"key": "k"}}
                return 200, ticket, {}
            case "GET", *_, "files", number:
                return 200, {"id": int(number), "url": "somewhere"}, {}
            case "PUT", "submissions", user:
                name, _ = self.uploads[int(form["comment[file_ids][]"])]
                submission = self.submissions[int(user)]
                submission["submission_comments"] += [{"attachments": [{"display_name": name}]}]
                return 200, submission, {}
        return 404, {}, {}

    def store(self, method, path, headers, body):
        self.storage_tokens += headers.get_all("Authorization", [])
        if method == "GET":
            content = self.files[int(path.rpartition("/")[2])]
            return (404, b"", {}) if content is None else (200, content, {})
        head = f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode()
        file = email.message_from_bytes(head + body).get_payload()[-1]
        self.uploads[number := len(self.uploads)] = file.get_filename(), file.get_payload()
        location = {"Location": f"{self.site}/api/v1/files/{number}"}
        return 302 if self.confirms_uploads else 201, b"", location

    def _shown(self, submission):
        """With the student's own deadline, and whether they missed it."""
        due = submission.get("cached_due_date", self.assignment["due_at"])
        sent, status = submission["submitted_at"], submission.get("late_policy_status")
        is_late = status == "late" if status else bool(due and sent and sent > due)
        return submission | {"cached_due_date": due, "late": is_late}

    def _score(self, grade):
        if grade.endswith("%"):
            return 20 * float(grade[:-1]) / 100
        return 20 * self.scheme[grade] / 100 if grade in self.scheme else float(grade)

    def _graded_with(self, user):
        """A grade goes to the whole group, but for other members who are excused."""
        if self.assignment["grade_group_students_individually"]:
            return [user]
        group = next((each for each in self.groups if user in each), [user])
        return [n for n in group if n == user or not self.submissions[n].get("excused")]

    def _run_job(self):
        missing = []
        for field, grade in self._job.items():
            user = int(re.fullmatch(r"grade_data\[(\d+)\]\[posted_grade\]", field)[1])
            if user in self.unknown:
                missing.append(user)
                continue
            for submission in map(self.submissions.get, self._graded_with(user)):
                submission["entered_score"] = score = self._score(grade)
                submission["score"] = score - submission.get("points_deducted", 0)
        state = "failed" if missing else "completed"
        return {"id": 1, "workflow_state": state, "message": f"Couldn't find User(s) {missing}"}


@contextlib.contextmanager
def running():
    canvas = Canvas()
    with _serving(canvas, canvas.api) as canvas.site, _serving(canvas, canvas.store) as canvas.storage:  # fmt: skip
        canvas.address = f"{canvas.site}/courses/12/assignments/55"
        try:
            yield canvas
        finally:
            canvas.closing.set()


@contextlib.contextmanager
def _serving(canvas, answer):
    class Handler(BaseHTTPRequestHandler):
        def reply(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            due = [each for each in canvas.troubles if each[0] in f"{self.command} {self.path}"]
            trouble = canvas.troubles.pop(canvas.troubles.index(due[0]))[1] if due else None
            if trouble in (None, HANG):
                status, content, headers = answer(self.command, self.path, self.headers, body)
            else:
                status, content, headers = trouble
            if trouble == HANG:
                canvas.closing.wait()
                return
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(
                content if isinstance(content, bytes) else json.dumps(content).encode()
            )

        do_GET = do_POST = do_PUT = reply

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
