"""A real `autograder serve`, and people to visit it."""

import contextlib
import csv
import io
import json
import re
import subprocess
import sys

import httpx

import kit

CLASS = "/staff/assignments/hw"
TASK = "/assignments/hw"
ROSTER = (
    "Student,ID,SIS Login ID,Section,hw (77)\n    Points Possible,,,,10\n"
    '"Lima, Ana",4821,ana,A,\n"Li, Bo",4822,bo,A,\n"Ng, Cy",4823,cy,A,\n'
)
PLOT = "import matplotlib.pyplot as plt\nplt.plot([0, 1], [0, 2])\nplt.show()"


def _question(name, settings, prompt, solution, tests=""):
    def marker(text):
        return f"# %% [raw]\n# # {text}\n\n"

    tested = f"{marker('BEGIN TESTS')}# %%\n{tests}\n\n{marker('END TESTS')}" if tests else ""
    return (
        marker(f"BEGIN QUESTION\n# name: {name}{settings}")
        + f"# %% [markdown]\n# {prompt}\n\n"
        + f"{marker('BEGIN SOLUTION')}{solution}\n\n{marker('END SOLUTION')}"
        + f"{tested}{marker('END QUESTION')}"
    )


MASTER = (
    "# %% [raw]\n# # ASSIGNMENT CONFIG\n# files: [prices.csv, ../data]\n# export_cell: false\n"
    "# tests: {ok_format: false}\n\n"
    + _question(
        "double",
        "\n# points: 0",
        "Write a function that doubles $x$.",
        "# %%\ndef double(x):\n    return x + x  # SOLUTION",
        "def test_two(double):\n    assert double(2) == 4\n\ntest_two(double)  # IGNORE",
    )
    + _question("answer", "", "Give the answer to everything.", "# %%\nanswer = 42  # SOLUTION")
    + _question(
        "essay",
        "\n# manual: true\n# points: 5",
        "Why does doubling keep a line straight?",
        "# %% [markdown]\n# The marking guide: it is linear.",
    )
    + _question(
        "plot",
        "\n# manual: true\n# points: 2",
        "Plot the doubling function.",
        "# %%\nfigure = None  # SOLUTION",
    )
)


def make_course(root):
    kit.make_course(root, master=MASTER, limits="{seconds: 2}")
    released = kit.autograder("release", cwd=root)
    assert released.returncode == 0, released.stderr
    return root


def work(root, double=kit.DOUBLE, answer=kit.ANSWER, essay="It is linear.", plot=PLOT, **extras):
    """The handout, filled in. `extras` go into the plot's cell."""
    document = json.loads((root / "assignments/hw/hw.ipynb").read_text())
    blanks = [c for c in document["cells"] if "otter_answer_cell" in c["metadata"].get("tags", ())]
    for cell, source in zip(blanks, (double, answer, essay, plot), strict=True):
        cell["source"] = source
    blanks[-1].update(extras)
    return json.dumps(document).encode()


class Visitor(httpx.Client):
    def __init__(self, address, link=None):
        super().__init__(base_url=address, follow_redirects=True, timeout=120, trust_env=False)
        self.csrf = field(self.get(link).text, "csrf") if link else ""

    def submit(self, path, files=None, **fields):
        return self.post(path, data={"csrf": self.csrf, **fields}, files=files)

    def upload(self, content, name="hw.ipynb"):
        return self.submit(TASK, {"notebook": (name, content)})


class Server(contextlib.ExitStack):
    def __init__(self, root, *options):
        super().__init__()
        self.root, self._options, self.address = root, options, ":0"
        self.callback(self._stop)
        self.start()

    def start(self):
        """On the port that it had before, if any."""
        command = [sys.executable, "-m", "autograder", "serve", *self._options]
        with (self.root / "errors.log").open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--port", self.address.rpartition(":")[2]],
                cwd=self.root,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        with self.process.stdout as printed:
            found = re.search(r"(http://\S+)/staff/sign-in\S+", printed.readline())
        assert found, self.errors
        self.link, self.address = found[0], found[1]
        self.staff = self.visitor(self.link)

    def _stop(self):
        self.process.terminate()
        self.process.wait(60)

    @property
    def errors(self):
        return (self.root / "errors.log").read_text()

    def visitor(self, link=None):
        self.callback((visitor := Visitor(self.address, link)).close)
        return visitor

    def enrol(self, roster=ROSTER):
        """Each student's link."""
        self.staff.submit("/staff/students", {"roster": ("r.csv", roster)}).raise_for_status()
        table = self.staff.get("/staff/downloads/links.csv").content.decode("utf-8-sig")
        return {row["student"]: row["link"] for row in csv.DictReader(io.StringIO(table))}

    def colleague(self, name, role="assistant"):
        """The link of a new member of staff."""
        return field(self.staff.submit("/staff/team", name=name, role=role).text, "link")

    def take_in(self, **notebooks):
        files = [("submissions", (f"{name}.ipynb", each)) for name, each in notebooks.items()]
        self.staff.submit(f"{CLASS}/submissions", files).raise_for_status()
        self.settle()

    def settle(self):
        kit.eventually(lambda: "data-live" not in self.staff.get(CLASS).text, 240)

    def grades(self):
        self.settle()
        self.staff.submit(f"{CLASS}/export", to="csv").raise_for_status()
        table = self.staff.get("/staff/downloads/hw-breakdown.csv").text
        return {row["student"]: row for row in csv.DictReader(io.StringIO(table))}

    def decide(self, what, student, **fields):
        """On the attempt that counts."""
        self.settle()
        page = self.staff.get(f"{CLASS}/submission", params={"student": student}).text
        about = {
            "student": student,
        } | {n: field(page, n) for n in ("submission", "seen")}
        return self.staff.submit(f"{CLASS}/{what}", **about | fields)


def field(page, name):
    found = re.search(rf'name="{name}" value="([^"]*)"', page)
    return found[1] if found else ""


def words(response):
    """A page's text."""
    return " ".join(re.sub(r"<[^>]*>", " ", response.text).replace("&#39;", "'").split())


def choose(page, field, name, content):
    page.set_input_files(f"[name={field}]", {"name": name, "mimeType": "a/b", "buffer": content})


def download(page, text):
    with page.expect_download() as started:
        page.get_by_role("link", name=text).click()
    return started.value.path().read_bytes()


def press(page, *keys):
    """The last of them leads to another page."""
    page.wait_for_load_state()
    with page.expect_navigation():
        for key in keys:
            (page.keyboard.type if " " in key else page.keyboard.press)(key)
