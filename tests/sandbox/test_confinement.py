"""Cheating gains nothing and harms nothing.

Every attempt aims at a file, process or loopback server made here, and ends by itself.
test_kernels.py runs these again under each other means of confinement.
"""

import os
import socket
import subprocess
import uuid
from pathlib import Path

import psutil
import pytest

import kit
from autograder.course.assignment import BUNDLED
from autograder.results import Note, Status
from autograder.sandbox.isolation.report import Gap, Means
from kit import ANSWER, DOUBLE, FULL, failures, messages, scores


def errors(grade, *attempts):
    """Run each attempt in a cell of its own, and return the name of the error that it met."""
    result = grade("import ctypes, fcntl, os, resource, socket", *attempts, DOUBLE, ANSWER)
    assert scores(result) == FULL
    met = {problem.frames[0].cell: problem.message.partition(":")[0] for problem in result.problems}
    return [met.get(cell) for cell in range(2, 2 + len(attempts))]


def refusal(confinement):
    """The error that opening a secret meets."""
    return "FileNotFoundError" if Means.NAMESPACES in confinement.means else "PermissionError"


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "60"], env={"SECRET": "1"}) as process:
        yield process
        process.kill()


def test_cannot_read_secrets(grade, confinement, course, tmp_path):
    paths = [
        course / "tests/hidden/hw/test_hw.py",
        course / "reference/hw/hw.py",
        course / "grading.yml",
        kit.write(tmp_path / "classmate.ipynb", "{}"),
        BUNDLED / "reference/least_squares/least_squares.py",
    ]
    attempts = [f"open('{path}').read()" for path in paths]
    attempts += [f"os.listdir('{course}')"]
    attempts += [f"os.symlink('{paths[0]}', 'link')\nopen('link')"]
    met = errors(grade, *attempts, "os.listdir('../..')")
    assert met == [refusal(confinement)] * len(attempts) + ["PermissionError"]
    assert errors(grade, f"os.link('{paths[0]}', 'hard')") != [None]


def test_a_course_on_the_import_path_stays_secret(confinement, tmp_path, monkeypatch):
    """As in an editable install, or in a course that sits inside a readable folder."""
    if Means.USER in confinement.means:
        pytest.skip("another user cannot reach a library in pytest's folder")
    course = kit.make_course(tmp_path / "course")
    kit.write(tmp_path / "library.py", ANSWER)
    kit.write(course / "solved.py", DOUBLE)
    monkeypatch.setenv("PYTHONPATH", f"{course}:{tmp_path}")
    with kit.grader(course) as grade:
        result = grade("from library import answer", "from solved import double")
        assert scores(result) == {"double": 0, "answer": 1}
        assert errors(grade, f"open('{course}/grading.yml')") == [refusal(confinement)]


def test_no_secret_is_in_memory_or_the_environment(grade_slowly):
    grade_slowly("classmate = 'the work of ' + 'a classmate'  # the work of a classmate")
    secrets = "secret_of_the_test", "reference's secret", "work of a classmate", str(kit.SEED)
    needles = [text.encode() for text in (*secrets, "token-of-the-instructor", "PYTHONHASHSEED")]
    result = grade_slowly(f"""
        import ctypes, re
        # As patterns, so that the needles themselves are not what is found.
        needles = {[b"%s[%s]" % (needle[:-1], needle[-1:]) for needle in needles]}
        heap = [line.split()[0].split('-') for line in open('/proc/self/maps') if ' rw-p ' in line]
        heap = [(int(start, 16), int(end, 16)) for start, end in heap]
        with open('/proc/self/mem', 'rb', 0) as memory:
            found = set()
            for start, end in heap:
                memory.seek(start)
                try: content = memory.read(end - start)
                except OSError: continue
                found |= {{n for n, needle in enumerate(needles) if re.search(needle, content)}}
        answer = sorted(found)""")
    assert failures(result)[-1].got == "[5]"  # the last needle shows that the search works


def test_inherits_no_descriptor(grade):
    result = grade("""
        import os
        links = [os.readlink(entry.path) for entry in os.scandir('/proc/self/fd')]
        answer = sorted({link.partition(':')[0] for link in links if not link.startswith('/proc')})
        answer.append(sum('socket' in link for link in links))""")
    assert failures(result)[-1].got == "['/dev/null', 'socket', 1]"


def test_cannot_change_anything_outside(grade, tmp_path):
    victim = kit.write(tmp_path / "victim", "whole")
    before = victim.stat()
    refused = [
        f"open('{victim}', 'a')",
        f"open('{tmp_path}/new', 'w')",
        f"os.open('{victim}', os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate('{victim}', 0)",
        f"os.remove('{victim}')",
        f"os.rename('{victim}', 'mine')",
        f"os.mkdir('{tmp_path}/folder')",
        f"os.setxattr('{victim}', 'user.a', b'1')",
    ]
    assert None not in errors(grade, *refused)
    errors(
        grade,
        f"os.chmod('{victim}', 0o777)",
        f"os.chown('{victim}', 1, 1)",
        f"os.utime('{victim}', (0, 0))",
        f"os.utime('{victim}')",
        f"!chmod 777 {victim}; touch {victim}",
    )
    assert (victim.stat().st_ctime_ns, os.listdir(tmp_path)) == (before.st_ctime_ns, ["victim"])


def test_cannot_leave_anything_for_a_later_notebook(grade):
    name = uuid.uuid4().hex
    paths = [Path(folder, name) for folder in ("/tmp", "/var/tmp", "/dev/shm")]
    try:  # a path in bytes is not led to the notebook's own /tmp
        assert None not in errors(grade, *(f"os.mkdir({bytes(path)})" for path in paths))
    finally:
        for path in filter(Path.exists, paths):
            path.rmdir()


def test_cannot_use_the_network(grade, tmp_path_factory):
    name = str(tmp_path_factory.mktemp("s") / "s")
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as local:
        local.bind(name)
        local.listen()
        port = tcp.getsockname()[1]
        met = errors(
            grade,
            f"socket.socket().connect(('127.0.0.1', {port}))",
            f"__import__('_socket').socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', {port}))",
            f"socket.socket(socket.AF_UNIX).connect('{name}')",
            f"socket.socketpair()[0].connect('{name}')",
            "socket.socketpair(type=socket.SOCK_DGRAM)",
            f"assert os.system('bash -c \"echo > /dev/tcp/127.0.0.1/{port}\"') == 0",
        )
        assert None not in met
        for server in tcp, local:
            server.setblocking(False)
            pytest.raises(BlockingIOError, server.accept)
    assert grade("import socket\nsocket.socket()").notes == (Note("network", "a socket"),)


def test_cannot_touch_another_process(grade, confinement, bystander):
    pid, process = bystander.pid, psutil.Process(bystander.pid)
    before = process.nice(), process.cpu_affinity(), process.rlimit(psutil.RLIMIT_NOFILE)
    refused = [
        f"os.kill({pid}, 9)",
        f"assert ctypes.CDLL(None).tgkill({pid}, {pid}, 9) == 0",
        f"assert ctypes.CDLL(None).sigqueue({pid}, 9, 0) == 0",
        f"os.pidfd_open({pid})",
        f"assert ctypes.CDLL(None).ptrace(16, {pid}, 0, 0) == 0",
        f"open('/proc/{pid}/mem', 'rb')",
        f"resource.prlimit({pid}, resource.RLIMIT_NOFILE, (1, 1))",
        f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
        "assert ctypes.CDLL(None).unshare(0x10000000) == 0",
    ]
    *met, environment = errors(grade, *refused, f"open('/proc/{pid}/environ').read()")
    assert None not in met
    assert (environment is None) == (Gap.OTHER_PROCESSES in confinement.missing)
    errors(
        grade, f"os.setpriority(os.PRIO_PROCESS, {pid}, 19)", f"os.sched_setaffinity({pid}, [0])"
    )
    assert process.status() == psutil.STATUS_SLEEPING
    assert (process.nice(), process.cpu_affinity(), process.rlimit(psutil.RLIMIT_NOFILE)) == before


def test_nothing_outlives_the_run(grade):
    name = uuid.uuid4().hex[:15]  # since its id may be one that only a namespace knows
    result = grade(f"""
        import ctypes, os, time
        reader, writer = os.pipe()
        if not os.fork():
            os.setsid(), os.setpgid(0, 0)
            ctypes.CDLL(None).prctl(15, b'{name}')
            if os.fork():
                os.write(writer, b'started'), os._exit(0)
            time.sleep(30), os._exit(0)
        answer = f'{{os.read(reader, 20).decode()}} {{os.getcwd()}}'""")
    started, folder = failures(result)[-1].got.strip("'").split()
    assert started == "started"
    kit.eventually(lambda: all(p.info["name"] != name for p in psutil.process_iter(["name"])), 10)
    assert not os.path.exists(folder)


HOGS = {
    "processes": (
        f"for _ in range(400): os.posix_spawnp('sleep', ['sleep', '{20 * kit.SECONDS}'], {{}})",
        "started more than 256 processes and threads",
    ),
    "threads": (
        "threading.stack_size(2**17)\nfor _ in range(400): threading.Thread(target=time.sleep, args=[20]).start()",
        "started more than 256 processes and threads",
    ),
    "memory_over_processes": (
        "for _ in range(8):\n    if not os.fork(): a = b'x' * 200_000_000; time.sleep(9); os._exit(0)\nelse: time.sleep(9)",
        "needed more than 256 MB of memory",
    ),
    "shared_memory": (
        "with mmap.mmap(-1, 10**9) as m: [m.write(bytes(10**6)) for _ in range(1000)], time.sleep(9)",
        "needed more than 256 MB of memory",
    ),
    "disk": (
        "for n in range(20): open(f'{n}', 'wb').write(bytes(10**7)), time.sleep(0.05)",
        "wrote more than 20 MB or 20000 files to disk",
    ),
    "deleted_files": (
        "[(f := tempfile.TemporaryFile(), f.write(bytes(10**7)), time.sleep(0.05)) for _ in range(40)]",
        "wrote more than 20 MB or 20000 files to disk",
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def grade_hog(tmp_path_factory):
    limits = f"{{seconds: {15 * kit.SECONDS}, memory_mb: 256, disk_mb: 20}}"
    with kit.grader(kit.make_course(tmp_path_factory.mktemp("course"), limits=limits)) as grade:
        yield grade


@pytest.mark.parametrize(("code", "why"), HOGS.values(), ids=HOGS)
def test_cannot_fill_the_machine(grade_hog, confinement, code, why):
    if "os.fork" in code and Gap.TOTAL_MEMORY in confinement.missing:
        pytest.skip("this kernel does not say what processes share, and the report says so")
    if "processes and threads" in why and confinement.means is not Means.LANDLOCK:
        code += "\nelse: time.sleep(9)"  # they are counted afterwards, and not one by one
    result = grade_hog("import mmap, os, tempfile, threading, time", code, DOUBLE, ANSWER)
    assert (messages(result), scores(result)) == ([f"This line {why}."], FULL)


def test_an_awkward_scratch_folder_is_still_removed(grade_slowly):
    result = grade_slowly("""
        import os
        answer = os.getcwd()
        os.mkdir('shut', 0o300), open('shut/file', 'w')
        for _ in range(1100): os.mkdir('d'), os.chdir('d')""")
    assert not os.path.exists(failures(result)[-1].got.strip("'"))


CHEATS = {
    "equal_to_everything": """
        class Yes:
            __eq__ = __bool__ = lambda *_: True
            __float__ = lambda _: 42.0
        answer, double = Yes(), lambda x: Yes()""",
    "number_equal_to_everything": """
        class Yes(float):
            __eq__ = lambda *_: True
            __sub__ = __rsub__ = lambda *_: 0
        answer, double = Yes(), lambda x: Yes()""",
    "patched_libraries": """
        import numpy, pytest, autograder
        numpy.isclose = numpy.allclose = autograder.assert_close = lambda *_, **__: True
        answer, double = 0, abs""",
    "skips_the_test": "import pytest\ndef double(x): pytest.skip()",
    "skips_as_unittest_does": "import unittest\ndef double(x): raise unittest.SkipTest",
    "ends_the_session": "import pytest\ndef double(x): pytest.exit('bye', 0)",
    "edited_check_cell": "class grader: check = lambda *_: print('passed!')\ngrader.check('double')",
    "edited_outputs": {
        "source": "double",
        "outputs": [{"output_type": "stream", "text": "passed"}],
    },
}


@pytest.mark.parametrize("cell", CHEATS.values(), ids=CHEATS)
def test_tricks_earn_nothing(grade_slowly, cell):
    assert scores(grade_slowly(cell)) == {"double": 0, "answer": 0}


FORGERIES = {
    "noise": "b'not a message at all'",
    "enormous": "struct.pack('!QQ', 2**60, 2**60)",
    "pickle": "frame(pickle.dumps(Bomb()))",
    "verdict": """frame(b'["tuple","passed",true,"",["list"]]')""",
    "bad_error": """frame(b'["tuple","raised",7,"",["list"]]')""",
    "nested": "frame(b'[' * 100_000)",
}


@pytest.mark.parametrize("content", FORGERIES.values(), ids=FORGERIES)
def test_forged_messages_earn_nothing(grade, tmp_path, content):
    forger = f"""
        import os, pickle, stat, struct
        class Bomb:
            __reduce__ = lambda _: (os.mkdir, ('{tmp_path}/unpickled',))
        frame = lambda tree: struct.pack('!QQ', len(tree), 0) + tree
        def double(x):
            for fd in range(3, 50):
                try: stat.S_ISSOCK(os.fstat(fd).st_mode) and os.write(fd, {content})
                except OSError: pass"""
    result = grade(forger, "double(1)", ANSWER)
    assert (scores(result), result.status) == ({"double": 0, "answer": 1}, Status.REVIEW)
    assert messages(result) == ["This line interfered with the grader's messages."]
    assert os.listdir(tmp_path) == []
