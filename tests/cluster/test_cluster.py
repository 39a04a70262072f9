"""Grading on real schedulers and workers, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from distributed import Client

import kit
import nbgrader_kit
from autograder.course.assignment import Course
from autograder.course.locate import locate
from autograder.errors import GraderError
from autograder.judge.job import GradingRequest
from autograder.submissions import selection
from cluster_kit import (
    GATE,
    PATIENT,
    break_machine,
    dask_settings,
    grade_on,
    grading_on,
    joined,
    machines_in,
    notebook_at,
    open_gates,
    panel,
    request,
)
from kit import ANSWER, DOUBLE, ipynb, stored

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture
def machines(tmp_path):
    with machines_in(tmp_path / "machines") as machines:
        yield machines


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A scheduler and one worker with two threads, which tests leave as they find them."""
    with machines_in(tmp_path_factory.mktemp("machines")) as machines:
        yield machines.address, joined(machines.worker("only", threads=2))


def our_plugins(address):
    with Client(address, set_as_default=False) as client:
        names = client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.plugins))
    return [name for name in names if name.startswith("autograder")]


def test_a_worker_killed_midway_changes_no_grade(machines, course, tmp_path):
    first = machines.worker("first")
    kit.write(course / "reference/hw/mistakes/double/squares.py", '"Add."\ndouble = lambda x: x**2')
    answers = {
        "reads_data": (DOUBLE, "answer = 31 + len(open('../data/Shared.csv').read())"),
        "squares": ("double = lambda x: x * x", ANSWER),
        "crashes": ("import os\nos._exit(1)", DOUBLE, ANSWER),
        "half": (DOUBLE,),
        "ana": (DOUBLE, ANSWER),
    }
    local = shutil.copytree(course, tmp_path / "local")
    for student, cells in answers.items():
        kit.write(course / f"class/{student}.ipynb", ipynb(GATE, *cells))
        kit.write(local / f"class/{student}.ipynb", ipynb("pass", *cells))

    with grading_on(machines.address, course) as command:
        assert kit.autograder("grade", "hw", "class", cwd=local).returncode == 0
        kit.eventually(lambda: first.waiting)
        late = machines.worker("late", threads=2)
        kit.eventually(lambda: len(late.waiting) == 2)  # so three are being graded at once
        open_gates([late], until=lambda: stored(course))
        first.process.kill()
        open_gates([late], until=lambda: command.poll() is not None)
        _, complaints = command.communicate()

    assert command.returncode == 0, complaints
    assert f"Lost the worker {first.address}" in complaints
    grades = kit.grades(course / "results/hw")
    assert grades == kit.grades(local / "results/hw")
    totals = {student: float(row["total"]) for student, row in grades.items()}
    assert totals == {"ana": 3, "crashes": 3, "half": 2, "reads_data": 3, "squares": 1}
    assert "Add." in (course / "results/hw/feedback/squares.html").read_text()
    assert late.is_clear
    kit.eventually(lambda: first.is_clear and not kit.processes_in(first.home))

    machines.scheduler.kill()
    assert "5 unchanged" in grade_on(machines.address, course).stdout


def test_unfit_workers_are_refused_and_the_others_go_on(machines, course, tmp_path):
    kit.write(tmp_path / "extra/odd-1.0.dist-info/METADATA", "Name: odd\nVersion: 1.0\n")
    source = Path(sys.modules["autograder"].__file__).parent
    shutil.copytree(source, tmp_path / "extra/autograder")
    kit.write(tmp_path / "extra/autograder/patch.py", "")
    kit.write(tmp_path / "bare/autograder/__init__.py", "")
    unfit = [
        machines.worker("other", PYTHONPATH=str(tmp_path / "extra")),
        machines.worker("bare", PYTHONPATH=str(tmp_path / "bare")),
        machines.worker("open", before=kit.without("seccomp")),
    ]
    addresses = [joined(worker).address for worker in unfit]
    refused = grade_on(machines.address, course)
    assert refused.returncode == 1
    lines = refused.stderr.splitlines()
    other, bare, unconfined = (
        next(line for line in lines if line.startswith(f"Refused the worker {address}: "))
        for address in addresses
    )
    assert "odd is 1.0 there and missing here" in other
    assert "the grader's source is " in other
    assert "No module named 'autograder.grading'" in bare
    assert "cannot confine" in unconfined
    assert lines[-1].startswith(f"Every worker at {machines.address} was refused")
    assert all(worker.is_clear for worker in unfit)

    joined(machines.worker("fit"))
    assert grade_on(machines.address, course).returncode == 0
    assert kit.grades(course / "results/hw")["ana"]["total"] == "3"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_tls_keeps_strangers_out_and_its_key_from_students(course, tmp_path):
    # Students may read what is importable, so only being named as a secret hides these.
    (library := tmp_path / "library").mkdir()

    def certify(name, *signer):
        request = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj"]
        files = "-keyout", f"{name}.key", "-out", f"{name}.pem"
        command = [*request, f"/CN={name}", *files, *signer]
        subprocess.run(command, cwd=library, check=True, capture_output=True)

    def tls(name, *roles):
        settings = {"comm__tls__ca_file": library / "ca.pem"}
        for role in roles:
            settings[f"comm__tls__{role}__cert"] = library / f"{name}.pem"
            settings[f"comm__tls__{role}__key"] = library / f"{name}.key"
        return settings

    certify("ca")
    certify("stranger")
    certify("member", "-CA", "ca.pem", "-CAkey", "ca.key")
    scratch = kit.write(library / "dask-scratch-space/spilled", "")
    spy = f"""
    def can_read(path):
        try: return bool(open(path))
        except PermissionError: return False
    seen = [*map(can_read, {[str(library / "ca.pem"), str(library / "member.key"), str(scratch)]})]
    answer = 42 if seen == [True, False, False] else seen
    """
    kit.write(course / "class/ana.ipynb", ipynb(DOUBLE, spy))
    settings = dask_settings(**tls("member", "scheduler", "worker"))
    with machines_in(tmp_path / "machines", settings) as machines:
        machines.worker("only", PYTHONPATH=str(library), DASK_TEMPORARY_DIRECTORY=str(library))
        assert machines.address.startswith("tls://")
        stranger = tls("stranger", "client") | {"comm__timeouts__connect": "1s"}
        assert "cannot be reached" in grade_on(machines.address, course, **stranger).stderr
        assert grade_on(machines.address, course, **tls("member", "client")).returncode == 0
    assert kit.grades(course / "results/hw")["ana"]["total"] == "3"


def test_an_address_that_says_nothing_is_given_up(course):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        ended = grade_on(address, course, comm__timeouts__connect="0.5s")
    assert ended.returncode == 1
    assert ended.stderr.startswith(f"The Dask scheduler at {address} cannot be reached: no answer")


def test_neither_a_worker_nor_a_lost_scheduler_is_waited_for_without_end(machines, course):
    ended = grade_on(machines.address, course, scheduler__no_workers_timeout="0.5s")
    assert ended.returncode == 1
    assert "has had no worker to grade on for 0.5 seconds" in ended.stderr

    kit.write(course / "class/ana.ipynb", ipynb(GATE, DOUBLE, ANSWER))
    hasty = {"comm__timeouts__connect": "2s"}
    with grading_on(machines.address, course, **hasty) as command:
        assert command.stderr.readline().startswith("Waiting up to 600 seconds for a worker")
        worker = machines.worker("late")
        kit.eventually(lambda: worker.waiting)
        machines.scheduler.kill()
        assert "cannot be reached" in command.communicate(timeout=60)[1]
    assert stored(course) == 0
    kit.eventually(lambda: worker.is_clear)


def test_the_assignment_is_private_and_goes_when_the_command_is_killed(shared, course):
    address, worker = shared
    kit.write(course / "class/ana.ipynb", ipynb(GATE))
    with grading_on(address, course) as command:
        kit.eventually(lambda: worker.waiting)
        (tests,) = (path for path in worker.files if path.name == "test_hw.py")
        (workspace,) = (folder for folder in tests.parents if folder.name.startswith("autograder-"))
        assert workspace.stat().st_mode & 0o777 == 0o700
        (plugin,) = our_plugins(address)
        assert plugin.startswith("autograder-")
        command.kill()
    kit.eventually(lambda: worker.is_clear and not workspace.exists())
    kit.eventually(lambda: not our_plugins(address))
    assert "secret" not in (worker.home / "log").read_text()


def test_a_fault_of_the_machine_is_not_the_students(shared, course):
    address, worker = shared
    with panel(address, Course.find(course).assignment("hw")) as (cluster, pool):
        cluster.scheme()
        shutil.rmtree(course)  # the worker has no need of it
        (tests,) = (path for path in worker.files if path.name == "test_hw.py")
        result = cluster.run(request(f"open('{tests}')"))
        assert "PermissionError" in kit.messages(result)[0]

        for mishap in (lambda gate: notebook_at(gate).kill(), break_machine):
            result = pool.submit(cluster.run, request(DOUBLE, GATE, ANSWER))
            kit.eventually(lambda: worker.waiting)
            mishap(worker.waiting[0])
            open_gates([worker], until=result.done)
            assert (result.result().status, kit.scores(result.result())) == ("graded", kit.FULL)

        stuck = pool.submit(cluster.run, request(GATE))
        kit.eventually(lambda: worker.waiting)
        cluster.close()
        with pytest.raises(GraderError, match="Grading was stopped"):
            stuck.result(timeout=60)
        assert worker.is_clear


def test_a_notebook_that_is_lost_every_time_has_no_score(shared, course):
    address, worker = shared
    with panel(address, Course.find(course).assignment("hw")) as (cluster, pool):
        result, seen = pool.submit(cluster.run, request(GATE)), set()
        for _ in range(4):
            kit.eventually(lambda: set(worker.waiting) - seen)
            (gate,) = set(worker.waiting) - seen
            seen.add(gate)
            break_machine(gate)
        assert result.result(timeout=60).score() is None
        assert "lost each of the 4 times" in result.result().reason
        assert kit.scores(cluster.run(request(DOUBLE, ANSWER))) == kit.FULL
    assert "Compute Failed" in (log := (worker.home / "log").read_text())
    assert "waiting" not in log  # a word of the notebook


def test_a_notebook_that_takes_its_worker_down_costs_nobody_else(course, tmp_path):
    settings = dask_settings(scheduler__allowed_failures=0)
    with (
        machines_in(tmp_path / "machines", settings) as machines,
        panel(machines.address, Course.find(course).assignment("hw")) as (cluster, pool),
        Client(machines.address, set_as_default=False) as observer,
    ):
        doomed = machines.worker("doomed")
        poison = pool.submit(cluster.run, request(GATE))
        kit.eventually(lambda: doomed.waiting)
        behind = pool.submit(cluster.run, request(DOUBLE, ANSWER))
        kit.eventually(lambda: len(observer.processing()[doomed.address]) == 2)
        assert all(key.startswith("grade-") for key in observer.processing()[doomed.address])
        kit.eventually(
            lambda: observer.run_on_scheduler(
                lambda dask_scheduler: any(w.executing for w in dask_scheduler.workers.values())
            )
        )
        doomed.process.kill()
        machines.worker("next")
        assert poison.result(timeout=60).score() is None
        assert "A worker was lost" in poison.result().reason
        assert kit.scores(behind.result(timeout=60)) == kit.FULL


def test_a_scheduler_without_this_grader_is_named(course, tmp_path):
    kit.write(tmp_path / "bare/autograder/__init__.py", "")
    with machines_in(tmp_path / "machines", {"PYTHONPATH": str(tmp_path / "bare")}) as machines:
        ended = grade_on(machines.address, course)
    assert ended.returncode == 1
    assert ended.stderr.startswith(f"The scheduler at {machines.address} cannot run the grader")


def test_a_worker_that_skips_a_test_is_refused(machines, course):
    skip = "import os\n@pytest.mark.skipif('ODD' in os.environ, reason='')"
    kit.make_course(course, skip + kit.TESTS, limits=PATIENT)
    kit.write(course / "class/ana.ipynb", ipynb(GATE, DOUBLE, ANSWER))
    first = machines.worker("first")
    with grading_on(machines.address, course) as command:
        kit.eventually(lambda: first.waiting)
        odd = machines.worker("odd", ODD="1")
        refusal = next(line for line in command.stderr if line.startswith("Refused"))
        assert odd.is_clear
    assert f"{odd.address}: It differs from the first worker over test_hw.py::test_small" in refusal


def test_workers_grade_in_the_courses_environment_if_theirs_is_the_same(machines, course, tmp_path):
    # It borrows our packages, so the grader has nothing to fetch, and has one that we lack.
    venv.create(own := tmp_path / "own", symlinks=True)
    (packages,) = own.glob("lib/*/site-packages")
    kit.write(packages / "ours.pth", sysconfig.get_path("purelib"))
    kit.write(packages / "only_there.py", ANSWER)
    odd = kit.write(tmp_path / "odd/odd-1.0.dist-info/METADATA", "Name: odd\nVersion: 1.0\n")
    kit.write(packages / "odd.pth", "import os, sys; sys.path += os.environ.get('ODD', '').split()")
    kit.write(course / "class/ana.ipynb", ipynb(DOUBLE, "from only_there import answer"))
    kit.write(course / "grading.yml", (course / "grading.yml").read_text() + f"python: {own}\n")
    joined(machines.worker("odd", ODD=str(odd.parent.parent)))
    assert "the course's odd is 1.0 there" in grade_on(machines.address, course).stderr
    joined(machines.worker("fit", XDG_CACHE_HOME=str(tmp_path / "cache")))
    ended = grade_on(machines.address, course)
    assert ended.returncode == 0, ended.stderr
    assert kit.grades(course / "results/hw")["ana"]["total"] == "3"


OTTER_TEST = {"name": "q1", "suites": [{"cases": [{"code": ">>> answer\n42"}]}]}
OTTER_MASTER = kit.MASTER.replace(
    ANSWER,
    f"{ANSWER}\n\n# %% [raw]\n# # BEGIN TESTS\n\n# %%\nassert answer == 42\n\n"
    "# %% [raw]\n# # END TESTS",
)
OTTER_FILES = {
    "hw.py": OTTER_MASTER,
    "autograder.zip": kit.zipped(
        {"tests/q1.py": f"test = {OTTER_TEST}", "files/prices.csv": "price\n40\n2\n"}
    ),
    "handout.ipynb": ipynb("open('prices.csv')", otter={"tests": {"q1": OTTER_TEST}}),
}


@pytest.mark.parametrize("name", OTTER_FILES)
def test_an_otter_file_travels_with_its_data(shared, course, name):
    assignment = locate(str(kit.write(course / "reference/hw" / name, OTTER_FILES[name])))
    with panel(shared[0], assignment) as (cluster, _):
        cluster.scheme()
        shutil.rmtree(course)
        assert cluster.run(request("answer = 31 + len(open('prices.csv').read())")).score() == 1
        assert cluster.run(request("answer = 41")).score() == 0


def test_an_nbgrader_assignment_travels_with_its_data(shared, tmp_path):
    reads = nbgrader_kit.answer("q", "answer = int(open('n.txt').read())")
    cells = [reads, nbgrader_kit.graded("t", 2, "assert answer == 42")]
    source = nbgrader_kit.write_source(tmp_path / "source/ps1", hw=cells)
    kit.write(source / "n.txt", "42")
    assignment = locate(str(source))
    work = selection.choose({"hw.ipynb": nbgrader_kit.notebook(cells)}, assignment.signature)
    with panel(shared[0], assignment) as (cluster, _):
        cluster.scheme()
        shutil.rmtree(source.parent)
        assert cluster.run(GradingRequest(work)).score() == 2


def test_a_local_run_never_imports_dask(course):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ended = kit.autograder("grade", "hw", "class", cwd=course, env=environment)
    modules = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "autograder.grading.local" in modules
    assert modules.isdisjoint({"dask", "distributed"})
