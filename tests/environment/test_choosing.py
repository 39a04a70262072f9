"""Reading what an assignment asks for, and refusing a Python or a solution that cannot work."""

import os
import sys
import threading
import venv
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import kit
from autograder.course.assignment import Course
from autograder.course.environment import environment_spec
from autograder.environment.interpreter import interpreter
from autograder.errors import UserError
from autograder.sandbox import conda

CONDA = """\
name: ds
dependencies:
  - python=3.12.1=hab00c5b_1_cpython
  - pip
  - jupyterlab==4.0.6
  - conda-forge::pandas=1.5
  - numpy=1.24.4=py311h64a7726_0
  - scipy >=1.10,<1.12
  - seaborn 0.12.*
  - pytorch==2.1.0
  - zlib=1.2.13=hd590300_5
  - r-base
  - pip:
      - otter-grader[grading]==6.1.6
      - -r file:requirements.txt
      - datascience
"""
PIP = "# ours\r\nsklearn  # café\r\npandas==1.5.3 \\\r\n    --hash=sha256:ab\r\n\r\n-e .\r\n"


def spec_of(root):
    spec = environment_spec(root, Course.find(root).assignment("hw").master)
    return list(map(str, spec.packages)), spec.python, spec.unread


def test_condas_entries_are_written_as_pip_would(tmp_path):
    kit.write(kit.make_course(tmp_path) / "environment.yml", CONDA)
    packages = "pandas==1.5.* numpy==1.24.4.* scipy<1.12,>=1.10 seaborn==0.12.* torch==2.1.0"
    assert spec_of(tmp_path) == ([*packages.split(), "datascience"], "3.12", ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_requirements_are_read_as_any_tool_saves_them(tmp_path, encoding):
    kit.write(kit.make_course(tmp_path) / "requirements.txt", PIP.encode(encoding))
    assert spec_of(tmp_path) == (["scikit-learn", "pandas==1.5.3"], "", ("-e .",))


def test_the_nearest_requirements_count(tmp_path):
    kit.write(kit.make_course(tmp_path) / "requirements.txt", "pandas")
    kit.write(tmp_path / "reference/hw/requirements.txt", "polars")
    assert spec_of(tmp_path)[0] == ["polars"]
    kit.make_course(
        tmp_path, master=kit.MASTER.replace("files:", "requirements: [sympy]\n# # files:")
    )
    assert spec_of(tmp_path)[0] == ["sympy"]


def test_an_assignments_python_comes_before_the_courses(tmp_path):
    (kit.make_course(tmp_path) / "ours").mkdir()
    for own, chosen in ("", "ours/bin/python"), ("python: its/python3", "its/python3"):
        text = f"seed: 1\npython: ours\nassignments:\n  hw:\n    {own}\n"
        kit.write(tmp_path / "grading.yml", text)
        assert Course.find(tmp_path).assignment("hw").python == tmp_path / chosen


def test_condas_activation_gives_paths_and_no_passwords(tmp_path):
    script = 'echo hello; export GDAL_DATA="$CONDA_PREFIX/etc" PASSWORD=secret'
    kit.write(tmp_path / "etc/conda/activate.d/gdal.sh", script)
    (tmp_path / "conda-meta").mkdir()
    paths = {"CONDA_PREFIX": str(tmp_path), "GDAL_DATA": str(tmp_path / "etc")}
    assert conda.activated(str(tmp_path)) == paths


def test_a_python_that_cannot_grade_is_refused_by_name(tmp_path):
    pytest.raises(UserError, interpreter, tmp_path / "none").match("none, which does not exist")
    text = kit.write(tmp_path / "notes.txt", "hello")
    pytest.raises(UserError, interpreter, text).match("notes.txt does not run as Python 3")

    venv.create(tmp_path, symlinks=True)
    packages = next(tmp_path.glob("lib/*/site-packages"))
    kit.write(packages / "numpy-1.23.5.dist-info/METADATA", "Name: numpy\nVersion: 1.23.5\n")
    refusal = pytest.raises(UserError, interpreter, tmp_path / "bin/python")
    refusal.match(r"It needs numpy>=1.24 \(here 1.23.5\)")


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("import absent", "ModuleNotFoundError: No module named 'absent'"),
        ("import old", "ValueError: size"),
    ],
)
def test_a_failed_import_in_the_solution_stops_grading(tmp_path, line, error):
    master = (
        kit.MASTER.replace("prices.csv", "old.py")
        + f"\n# %%\nfrom google.colab import drive\n\n# %%\n{line}\n"
    )
    kit.write(
        kit.make_course(tmp_path, master=master) / "reference/hw/old.py", "raise ValueError('size')"
    )
    with pytest.raises(UserError) as refusal, kit.grader(tmp_path):
        pass
    assert str(refusal.value).startswith(
        "An import fails in the solution, so nobody was graded.\n"
        f"Its cell 11, `{line}`: {error}\nThis is {sys.executable}."
    )


@pytest.mark.parametrize(
    ("status", "said"), [(404, "The package index has none of pandas."), (500, "uv could not")]
)
def test_an_index_that_fails_leaves_no_environment(tmp_path, status, said):
    class Index(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    kit.write(kit.make_course(tmp_path) / "requirements.txt", "pandas")
    with HTTPServer(("127.0.0.1", 0), Index) as index:
        threading.Thread(target=index.serve_forever).start()
        settings = {
            "UV_DEFAULT_INDEX": f"http://127.0.0.1:{index.server_port}",
            "UV_HTTP_RETRIES": "0",
            "UV_PYTHON_DOWNLOADS": "never",
        }
        try:
            done = kit.autograder("env", "hw", cwd=tmp_path, env=os.environ | settings)
        finally:
            index.shutdown()
    assert (done.returncode, done.stderr[: len(said)]) == (1, said)
    assert os.listdir(tmp_path / ".environments") == [".gitignore"]
