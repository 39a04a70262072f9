"""Writes nbgrader's notebooks, and grades students' versions of them with a real judge."""

import contextlib
import copy
import json
import textwrap

from autograder.course.formats.nbgrader import handout
from autograder.course.locate import locate
from autograder.grading.local import Job, LocalBackend
from autograder.submissions import selection
from kit import ipynb, write

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
AUTOTESTS = '''\
python3:
  setup: from hashlib import sha1
  hash: sha1(({{snippet}} + "{{salt}}").encode()).hexdigest()
  dispatch: type({{snippet}})
  normalize: str({{snippet}})
  check: assert {{snippet}} == """{{value}}""", """{{message}}"""
  success: print("Passed")
  templates:
    default:
      - {test: "{{snippet}}", fail: "{{snippet}} is wrong"}
    float:
      - {test: "type({{snippet}})", fail: "{{snippet}} is no float"}
      - {test: "round({{snippet}}, 1)", fail: "{{snippet}} is off"}
'''


def cell(source, grade_id=None, kind="code", **flags):
    made = {"cell_type": kind, "source": textwrap.dedent(source).strip("\n"), "metadata": {}}
    if grade_id:
        usual = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        made["metadata"] = {"nbgrader": usual | flags | {"grade_id": grade_id}}
    return made


def text(source):
    return cell(source, kind="markdown")


def answer(grade_id, source):
    return cell(source, grade_id, solution=True)


def locked(grade_id, source):
    return cell(source, grade_id, locked=True)


def graded(grade_id, points, source):
    return cell(source, grade_id, grade=True, locked=True, points=points)


def written(grade_id, points, source, kind="markdown"):
    return cell(source, grade_id, kind, grade=True, solution=True, points=points)


def task(grade_id, points, source):
    return cell(source, grade_id, "markdown", task=True, locked=True, points=points)


def notebook(cells):
    document = json.loads(ipynb(*cells, kernelspec=KERNEL))
    for each in document["cells"]:
        if each["cell_type"] != "code":
            del each["outputs"], each["execution_count"]
    return json.dumps(document).encode()


def write_source(folder, **notebooks):
    for name, cells in notebooks.items():
        write(folder / f"{name}.ipynb", notebook(cells))
    return folder


def cells_of(content):
    cells = json.loads(content)["cells"]
    return [
        {key: each[key] for key in ("cell_type", "metadata")} | {"source": "".join(each["source"])}
        for each in cells
    ]


def grade_id(each):
    return each["metadata"].get("nbgrader", {}).get("grade_id")


def at(cells, name):
    return [grade_id(each) for each in cells].index(name)


def filled(cells, **sources):
    """A copy of the cells, with new sources for some by their ids."""
    return [
        each | {"source": sources.get(grade_id(each), each["source"])}
        for each in copy.deepcopy(cells)
    ]


class Grader:
    def __init__(self, assignment, backend):
        self.assignment, self.backend, self.scheme = assignment, backend, backend.scheme()
        made = handout.notebooks(assignment.master, dict(self.scheme.autotests))
        self.handout = {name.removesuffix(".ipynb"): cells_of(each) for name, each in made.items()}

    def read(self, **notebooks):
        files = {f"{name}.ipynb": notebook(cells) for name, cells in notebooks.items()}
        return selection.choose(files, self.assignment.signature)

    def __call__(self, purpose="grade", **notebooks):
        return self.backend.grade(self.read(**notebooks), purpose=purpose)


@contextlib.contextmanager
def grader(folder):
    with contextlib.chdir(folder.parent.parent):
        assignment = locate(str(folder))
    with contextlib.closing(LocalBackend(Job(assignment), 1)) as backend:
        yield Grader(assignment, backend)
