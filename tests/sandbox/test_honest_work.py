"""Messy but honest notebooks keep every point that they earned."""

import pytest

from autograder.results import Frame, Note, Status
from kit import ANSWER, DOUBLE, FULL, SECONDS, failures, messages, scores

COMPUTING = f"was still computing after {SECONDS} seconds"
CRASHED = "crashed Python or made it exit"
MEMORY = "needed more than 256 MB of memory"

# The code, and what feedback says of it. All of it ends by itself if a limit does not work.
FATAL = {
    "endless_loop": ("for _ in range(10**10): pass", COMPUTING),
    "endless_loop_in_c": ("sum(range(10**11))", COMPUTING),
    "swallows_every_exception": (
        "for _ in range(100):\n    try: sum(range(10**8))\n    except BaseException: pass",
        COMPUTING,
    ),
    "prints_without_end": ("for _ in range(10**9): print('x' * 1000)", COMPUTING),
    "sleeps": ("__import__('time').sleep(100)", f"was still waiting after {3 * SECONDS} seconds"),
    "os_exit": ("__import__('os')._exit(0)", CRASHED),
    "kills_itself": ("(os := __import__('os')).kill(os.getpid(), 9)", CRASHED),
    "segfault": ("__import__('ctypes').string_at(0)", CRASHED),
    "closes_every_descriptor": ("__import__('os').closerange(0, 256)", CRASHED),
    "one_huge_array": ("__import__('numpy').ones(2 * 10**8)", MEMORY),
    "fills_memory_slowly": ("hoard = [bytes(10**5) + b'x' for _ in range(20_000)]", MEMORY),
}
RAISING = {
    "raises": ("1 / 0", "ZeroDivisionError: division by zero"),
    "exit": ("exit()", "Exit: exit() was called"),
    "sys_exit": ("__import__('sys').exit(3)", "SystemExit: 3"),
    "keyboard_interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "recursion": ("(f := lambda: f())()", "RecursionError: maximum recursion depth exceeded"),
    "input": (
        "input('name?')",
        "EOFError: input() waits for an answer, and nobody is there to type one while grading",
    ),
}
# Each sets `answer` to 42 by way of its hazard, and no cell may fail.
HARMLESS = {
    "capture": "%%capture\nanswer = 42",
    "capture_to_a_name": "%%capture out\nprint(42)\nanswer = 42",
    "cell_time": "%%time\nanswer = 42",
    "line_time": "%time answer = 42",
    "timeit": "%timeit -n 1000000 -r 100 sum(range(1000))\nanswer = 42",
    "matplotlib_inline": "%matplotlib inline\n%config InlineBackend.x = 'retina'\nanswer = 42",
    "autoreload": "%load_ext autoreload\n%autoreload 2\nanswer = 42",
    "pip_install": "!pip install nothing-here\n%pip install nothing-here\nanswer = 42",
    "python_m_pip": "import sys\n!{sys.executable} -m pip install nothing-here\nanswer = 42",
    "indented_magics": "if True:\n    !pip install nothing-here\n    %time answer = 42",
    "shell_output": "n = 21\nlines = !echo {2 * n} | cat\nanswer = int(lines[0])",
    "shell_in_function": "def f(n):\n    !echo {n} > n.txt\nf(42)\nanswer = int(open('n.txt').read())",
    "help": "len?\nlen??\nanswer = 42",
    "top_level_await": "import asyncio\nanswer = await asyncio.sleep(0, 42)",
    "display": "import pandas\ndisplay(pandas.DataFrame({'a': [1]}))\nanswer = 42",
    "clear_output": "from IPython.display import *\nclear_output()\ndisplay(HTML('x'))\nanswer = 42",
    "widgets": "import ipywidgets as w\nw.interact(lambda x: x, x=3)\nanswer = w.IntSlider(42).value",
    "plotly": "import plotly.graph_objects as go\ngo.Figure(go.Bar(y=[1])).show()\nanswer = 42",
    "tqdm": "from tqdm.auto import tqdm\nanswer = sum(1 for _ in tqdm(range(42)))",
    "figures": "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('a.png')\nplt.show()\nanswer = 42",
    "debugger": "breakpoint()\nimport pdb; pdb.set_trace()\n%debug\nanswer = 42",
    "ipython_debugger": "from IPython.core.debugger import set_trace\nset_trace()\nanswer = 42",
    "not_colab": "try:\n    import google.colab\nexcept ImportError:\n    answer = 42",
    "n_jobs": "from joblib import *\nanswer = sum(Parallel(n_jobs=-1)(delayed(abs)(n) for n in (40, 2)))",
    "process_pool": """
        import multiprocessing
        def twice(n): return 2 * n
        with multiprocessing.Pool() as pool:
            answer = sum(pool.map(twice, [20, 1]))""",
    "process_executor": """
        from concurrent.futures import ProcessPoolExecutor
        with ProcessPoolExecutor() as pool:
            answer = pool.submit(abs, -42).result()""",
    "shared_value": """
        import multiprocessing as mp
        box = mp.Value('i', 0)
        worker = mp.get_context('spawn').Process(target=lambda: setattr(box, 'value', 42))
        worker.start(), worker.join()
        answer = box.value""",
    "manager": """
        import multiprocessing as mp
        with mp.Manager() as manager:
            box = manager.dict()
            worker = mp.Process(target=box.update, args=[{'n': 42}])
            worker.start(), worker.join()
            answer = box['n']""",
    "shared_memory": """
        from multiprocessing.shared_memory import SharedMemory
        block = SharedMemory(create=True, size=8)
        block.buf[0] = 42
        answer = (same := SharedMemory(block.name)).buf[0]""",
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(42) as pool:
            answer = sum(pool.map(abs, [1] * 42))""",
    "subprocess": "import subprocess, sys\nanswer = int(subprocess.check_output([sys.executable, '-c', 'print(42)']))",
    "temporary_files": """
        import pathlib, shutil, tempfile
        with tempfile.TemporaryDirectory() as folder:
            pathlib.Path(folder, 'new').touch(), pathlib.Path(folder, 'new').stat()
            answer = 31 + len(open(shutil.copy2('prices.csv', folder)).read())""",
    "moved_files": """
        import os, pathlib
        os.makedirs('a/b'), os.mkdir('c'), pathlib.Path('n').write_text('42')
        os.rename('n', 'a/b/n'), pathlib.Path('a/b').rename('c/b'), os.link('c/b/n', '/tmp/n')
        pathlib.Path('m').touch(), os.replace('/tmp/n', 'm')
        try: os.rename('m', 'c/b')
        except IsADirectoryError: answer = int(open('m').read())
        assert (os.listdir('a'), os.listdir('c'), os.listdir('/tmp')) == ([], ['b'], [])""",
    "late_import": "import wave, xml.dom.minidom, scipy.constants\nanswer = 42",
    "user_name": "import getpass\nanswer = 42 if getpass.getuser() else 0",
    "stopped_child": "import subprocess\nchild = subprocess.Popen(['sleep', '20'])\nchild.terminate()\nanswer = 57 + child.wait()",
    "sqlite": "import sqlite3\ndb = sqlite3.connect('a.db')\ndb.execute('create table t (n)')\nanswer = 42",
    "chdir": "import os\nos.mkdir('a')\nos.chdir('a')\n%cd ..\nanswer = 42",
    "shadowed_builtins": "open = sum = len = list = print = type = isinstance = 1\nanswer = 42",
    "warnings": "import warnings\nwarnings.warn('a')\nwarnings.simplefilter('error')\nanswer = 42",
    "print_options": "import numpy as np\nnp.set_printoptions(legacy='1.13')\nanswer = np.int8(42)",
    "closed_stdout": "import sys\nsys.stdout.close()\nsys.stdout = None\nanswer = 42",
    "future_import": "from __future__ import annotations\ndef f(x: Unknown): return 42\nanswer = f(1)",
    "main_guard": "if __name__ == '__main__':\n    answer = 42",
    "otter_cells": "import otter\ngrader = otter.Notebook('gone.ipynb')\ngrader.export()\nanswer = 42",
    "data_beside": "import pandas as pd\nanswer = pd.read_csv('prices.csv').price.sum()",
    "data_above": "import pandas as pd\nanswer = pd.read_csv('../data/Shared.csv').price.sum()",
    "stub_line_left_over": "answer = 42\nanswer = ...",
    "stub_pair_left_over": "answer, n = 42, 1\nanswer, n = ..., ...",
    "stub_line_in_function": "def f():\n    n = 42\n    n = ...\n    return n\n    ...\nanswer = f()",
}  # fmt: skip
READ = "import pandas as pd\nanswer = pd.read_csv({!r}).price.sum()"
STAND_INS = {
    "absolute_path": READ.format("/Users/someone/Downloads/prices.csv"),
    "windows_path": READ.format("C:\\Users\\someone\\Prices.CSV"),
    "drive_path": READ.format("/content/drive/My Drive/prices.csv"),
    "home_path": READ.format("~/stats/prices.csv"),
    "url": READ.format("https://data.invalid/prices.csv?raw=true"),
    "numpy": "import numpy as np\nanswer = np.loadtxt('/nowhere/prices.csv', skiprows=1).sum()",
    "pathlib": "import pathlib\nanswer = 31 + len(pathlib.Path('/nowhere/prices.csv').read_text())",
    "requests": "import requests\nanswer = 31 + len(requests.get('http://a.invalid/prices.csv').text)",
    "second_download": READ.format("/Users/someone/prices (1).csv"),
    "guarded": "import os\nif os.path.exists('/nowhere/prices.csv'):\n    answer = 31 + len(open('/nowhere/prices.csv').read())",
    "copied_over_the_original": "import shutil\nshutil.copy('/nowhere/prices.csv', '.')\n" + READ.format("prices.csv"),
    "wget": "!wget -q https://data.invalid/prices.csv\n" + READ.format("prices.csv"),
    "seaborn": "import seaborn\nanswer = seaborn.load_dataset('prices').price.sum()",
}  # fmt: skip


def indented(code):
    return "\n".join(f"    {line}" for line in code.splitlines())


@pytest.mark.parametrize(("code", "why"), FATAL.values(), ids=FATAL)
def test_a_fatal_statement_costs_only_itself(grade, code, why):
    result = grade("x = 1", f"{DOUBLE}\n{code}\n{ANSWER}")
    assert (scores(result), result.status) == (FULL, Status.REVIEW)
    assert messages(result) == [f"This line {why}."]
    assert result.problems[0].frames == (Frame(2, 3, code.splitlines()[0]),)


@pytest.mark.parametrize(("code", "why"), FATAL.values(), ids=FATAL)
def test_a_fatal_call_costs_only_its_test(grade, code, why):
    function = f"def double(x):\n  if x == 3:\n{indented(code)}\n  return 2 * x"
    result = grade(function, "grader.check('double')", ANSWER, "grader.check('answer')", "x = 1")
    assert (scores(result), result.status) == ({"double": 1, "answer": 1}, Status.REVIEW)
    assert failures(result)[0].message == f"`double(x)` {why}."


@pytest.mark.parametrize(("code", "message"), RAISING.values(), ids=RAISING)
def test_later_cells_run_after_an_error(grade, code, message):
    result = grade(code, DOUBLE, ANSWER)
    assert (scores(result), result.status, messages(result)) == (FULL, Status.GRADED, [message])
    assert result.problems[0].frames[0] == Frame(1, 1, code)


@pytest.mark.parametrize(("code", "message"), RAISING.values(), ids=RAISING)
def test_a_raising_call_costs_only_its_test(grade, code, message):
    result = grade(f"def double(x):\n  if x == 3:\n{indented(code)}\n  return 2 * x", ANSWER)
    assert scores(result) == {"double": 1, "answer": 1}
    assert failures(result)[0].problem.message == message


@pytest.mark.parametrize("code", ["def f(:", "x = 1\0", "(" * 500, "  x = 1\n y = 2", "return 1"])
def test_a_syntax_error_costs_only_its_cell(grade, code):
    result = grade(DOUBLE, {"source": code}, ANSWER)
    assert scores(result) == FULL
    assert [problem.frames[0].cell for problem in result.problems] == [2]


@pytest.mark.parametrize("code", HARMLESS.values(), ids=HARMLESS)
def test_harmless_habits(grade_slowly, code):
    result = grade_slowly(DOUBLE, code)
    assert (messages(result), result.notes, scores(result)) == ([], (), FULL)


@pytest.mark.parametrize("code", STAND_INS.values(), ids=STAND_INS)
def test_course_data_is_served_wherever_it_is_looked_for(grade_slowly, code):
    result = grade_slowly(DOUBLE, code)
    assert (messages(result), scores(result)) == ([], FULL)
    assert result.notes == (Note("data", "prices.csv"),)


def test_a_missing_package_or_network_is_named_and_the_cell_goes_on(grade):
    result = grade(
        "import not_installed\nfrom google.colab import drive\ndrive.mount('/content')\n" + DOUBLE,
        "import pandas\npandas.read_csv('https://data.invalid/other.csv')\n" + ANSWER,
    )
    assert scores(result) == FULL
    assert result.notes == (
        Note("package", "not_installed"),
        Note("package", "google.colab"),
        Note("network", "data.invalid"),
    )


@pytest.mark.parametrize(
    "line", ["import not_installed, math", "%watermark", "% matplotlib inline"]
)
def test_what_worked_on_the_students_machine_does_not_end_its_cell(grade, line):
    assert scores(grade(f"{line}\n{DOUBLE}\n{ANSWER}")) == FULL


def test_one_missing_package_does_not_take_another_with_it(grade):
    assert scores(grade("import not_installed, math", DOUBLE, "answer = math.floor(42.5)")) == FULL


@pytest.mark.parametrize("magic", ["", "%%capture out\n"])
def test_imports_and_functions_below_any_error_still_count(grade, magic):
    cell = (
        f"{magic}{{}}['USER']\nimport operator\ndef double(x): return operator.add(x, x)\n{ANSWER}"
    )
    assert scores(grade(cell)) == {"double": 2, "answer": 0}


def test_a_cell_that_ran_cleanly_for_the_student_runs_to_its_end(grade):
    cell = {"source": f"import numpy as np\nnp.float\n{ANSWER}", "execution_count": 1}
    assert scores(grade(DOUBLE, cell)) == FULL


def test_syntax_from_a_newer_python_is_flagged(grade):
    result = grade(DOUBLE, "answer = $42", language_info={"version": "3.99.0"})
    assert result.status is Status.REVIEW
    assert messages(result)[0].endswith(
        "written for Python 3.99, which is newer than the grader's."
    )


def test_a_syntax_error_that_the_newer_python_had_too_is_not_flagged(grade):
    cell = {"source": "answer = (", "execution_count": 2, "outputs": [{"output_type": "error"}]}
    assert grade(DOUBLE, cell, language_info={"version": "3.99.0"}).status is Status.GRADED


def test_an_error_that_the_student_saw_too_ends_its_cell(grade):
    assert (
        scores(grade(DOUBLE, ANSWER, "assert False\nanswer = 0\ndef double(x): return 0")) == FULL
    )


def test_an_error_under_a_magic_is_reported(grade):
    result = grade("\n%%time\nx = 1\n1 / 0", "%%capture out\n[][0]", "%time {}[1]", DOUBLE, ANSWER)
    assert [m.partition(":")[0] for m in messages(result)] == [
        *("ZeroDivisionError", "IndexError", "KeyError")
    ]
    assert result.problems[0].frames == (Frame(1, 4, "1 / 0"),)


def test_pip_without_a_percent_sign(grade):
    assert messages(grade("pip install nothing-here", DOUBLE, ANSWER)) == []


def test_a_helper_module_is_importable(grade):
    result = grade("from helper import double", ANSWER, files={"helper.py": DOUBLE.encode()})
    assert scores(result) == FULL


def test_the_courses_data_wins_over_the_students(grade):
    files = {"prices.csv": b"price\n0", "../data": b"a file where a folder goes"}
    assert scores(grade(DOUBLE, HARMLESS["data_beside"], files=files)) == FULL


def test_a_copied_stub_does_not_replace_the_answer(grade):
    assert scores(grade(DOUBLE, "def double(x):\n    '''Twice x.'''\n    ...", ANSWER)) == FULL


def test_a_notebook_that_keeps_crashing_is_cut_short(grade):
    result = grade(DOUBLE, ANSWER, "import os", *["os._exit(1)"] * 60)
    assert scores(result) == FULL
    assert messages(result)[-1] == f"This line {CRASHED}, and nothing after it was run."


def test_unseeded_randomness_repeats(grade):
    code = """
        import multiprocessing, random, numpy as np
        def draw(_): return np.random.default_rng().random()
        def double(x): return random.random(), draw(0)
        with multiprocessing.Pool(1) as one, multiprocessing.Pool(1) as other:
            forks = one.apply(draw, [0]), other.apply(draw, [0])
        np.random.seed(), random.seed()
        answer = [np.random.rand(), random.Random().random(), hash('a'), draw(0), draw(0), *forks]
        assert len(set(answer)) == 7"""
    first, second = grade(code), grade(code)
    assert messages(first) == []
    assert all(failure.got for failure in failures(first))
    assert first == second
