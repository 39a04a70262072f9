"""What works in Jupyter works in the sandbox, and opens nothing to another notebook."""

import importlib.util
import os
import shutil
import uuid

import pytest

from autograder.results import Note
from kit import ANSWER, DOUBLE, FULL, failures, messages, scores

EXTENSION = b"""
from IPython.core.magic import Magics, line_cell_magic, magics_class
from traitlets import Int

@magics_class
class Times(Magics):
    factor = Int(1, config=True)

    @line_cell_magic
    def times(self, line, cell=None):
        self.shell.user_ns[line] = self.factor * int(cell)

def load_ipython_extension(shell):
    shell.register_magics(Times)
"""
# The module or program that it needs, and code that sets `answer` to 42.
CASES = {
    "tmp_file": ("", "open('/tmp/n', 'w').write('42')\nanswer = int(open('/tmp/n').read())"),
    "tmp_folders": ("", """
        import glob, os, pathlib, shutil, tempfile
        os.makedirs('/tmp/a/b'), pathlib.Path('/tmp/a/b/n').write_text('42')
        shutil.copytree('/tmp/a', '/tmp/c'), shutil.rmtree('/tmp/a'), os.rename('/tmp/c', '/tmp/d')
        assert glob.glob('/tmp/*/*/*') == ['/tmp/d/b/n'] and os.listdir('/tmp') == ['d']
        answer = int(open(tempfile.gettempdir() + '/d/b/n').read())"""),
    "tmp_libraries": ("", """
        import shutil, sqlite3, zipfile, numpy as np, pandas as pd
        np.savetxt('/tmp/a.txt', [42, 0]), np.save('/tmp/a.npy', np.loadtxt('/tmp/a.txt'))
        pd.DataFrame({'n': np.load('/tmp/a.npy')}).to_csv('/tmp/a.csv.gz')
        pd.read_csv('/tmp/a.csv.gz').to_sql('t', sqlite3.connect('/tmp/a.db'))
        with zipfile.ZipFile('/tmp/a.zip', 'w') as archive: archive.write('/tmp/a.db', 'b.db')
        shutil.unpack_archive('/tmp/a.zip', '/tmp')
        answer = pd.read_sql('select n from t', sqlite3.connect('/tmp/b.db')).n.sum()"""),
    "tmp_programs": ("", """
        import os, subprocess
        !echo 42 >/tmp/a && cd /tmp && cp a "/tmp/b"
        os.system('mv /tmp/b /tmp/c'), subprocess.run(['cp', 'c', '/tmp/d'], cwd='/tmp')
        [name] = !ls /tmp/d
        answer = name == '/tmp/d' and int(open(name).read())"""),
    "os_functions_in_a_pool": ("", """
        import multiprocessing, os
        with multiprocessing.Pool(1) as pool:
            answer = 31 + pool.apply(os.stat, ['prices.csv']).st_size"""),
    "tmp_keywords": ("", """
        import os, sqlite3
        os.mkdir(path='/tmp/a'), os.rename(src='/tmp/a', dst='/tmp/b')
        sqlite3.connect(database='/tmp/b/c').execute('create table t (n)')
        answer = 42 * len(os.listdir(path='/tmp/b'))"""),
    "tmp_polars": ("polars", "import polars as pl\npl.DataFrame({'n': [42]}).write_parquet('/tmp/a')\nanswer = pl.read_parquet('/tmp/a').item()"),
    "tmp_torch": ("torch", "import torch\ntorch.save(torch.tensor(42), '/tmp/a')\nanswer = torch.load('/tmp/a').item()"),
    "extension": ("", "%load_ext times\n%reload_ext times\n%config Times.factor = 2\nget_ipython().run_cell_magic('times', 'answer', '21')"),
    "sql_magic": ("sql", "%load_ext sql\n%config SqlMagic.autopandas = True\n%sql sqlite:////tmp/a.db\nrows = %sql select 42 as n\nanswer = rows.n.sum()"),
    "display_prints_nothing": ("", """
        import contextlib, io
        from IPython.display import clear_output
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            clear_output(), display({'text/plain': 'a'}, raw=True)
        answer = 42 + len(printed.getvalue())"""),
    "offline_requests": ("", "import requests\ntry: requests.get('http://a.invalid')\nexcept requests.ConnectionError: answer = 42"),
    "wide_table": ("", "import pandas as pd\nanswer = 42 * ('...' not in repr(pd.DataFrame([range(10**6, 10**6 + 20)])))"),
    "store": ("", "answer = 42\n%store answer\ndel answer\n%store -r answer"),
    "a_programs_errors": ("", "[line] = !echo 42 >&2\nanswer = int(line)"),
    "output_descriptor": ("", "import subprocess, sys\nanswer = subprocess.call('exit 42', shell=True, stdout=sys.stdout)"),
    "task": ("", "import asyncio\ntask = asyncio.get_event_loop().create_task(asyncio.sleep(0, 42))", "answer = await task"),
    "await_after_run": ("", "import asyncio\nasyncio.run(asyncio.sleep(0))\nanswer = await asyncio.sleep(0, 42)"),
    "pylab": ("", "%pylab inline\nplot([1])\nanswer = arange(43)[-1]"),
    "bash_cell": ("", "%%bash --out text\necho 42", "answer = int(text)"),
    "source_of_a_cell": ("", "import inspect\ndef f(): return 42\nanswer = int(inspect.getsource(f).split()[-1])"),
    "joblib_cache": ("", """
        import joblib
        @joblib.Memory('/tmp/cache', verbose=0).cache
        def f(): return 42
        answer = f() if f() and f.check_call_in_cache() else 0"""),
    "cache_folder": ("", "import IPython.paths, pathlib\nanswer = 40 + pathlib.Path(IPython.paths.get_ipython_cache_dir(), 'n').write_text('42')"),
    "numba_cache": ("numba", "import numba\n@numba.njit(cache=True)\ndef f(): return 42\nanswer = f()"),
    "data_loader": ("torch", """
        import torch
        from torch.utils.data import DataLoader, TensorDataset
        data = TensorDataset(torch.full((21, 1), 2.0), torch.zeros(21, 0))
        answer = sum(x.sum().item() for x, _ in DataLoader(data, batch_size=4, num_workers=2))"""),
    "shared_tensor": ("torch", """
        import torch
        def add(tensor): tensor += 21
        torch.nn.Linear(1, 1).share_memory()
        total = torch.zeros(1).share_memory_()
        with torch.multiprocessing.Pool(1) as pool: pool.map(add, [total, total], 1)
        answer = total.item()"""),
    "own_memory_use": ("", "import psutil\npsutil.virtual_memory(), psutil.getloadavg()\nanswer = psutil.Process().memory_info().rss and 42"),
    "git": ("git", "!git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m 42\n[line] = !git log --format=%s\nanswer = int(line)"),
    "gcc": ("gcc", "open('a.c', 'w').write('#include <stdio.h>\\nint f() { return 42; }')\n!gcc -shared -o a.so a.c\nanswer = __import__('ctypes').CDLL('./a.so').f()"),
}  # fmt: skip


def need(name):
    if name and not (importlib.util.find_spec(name) or shutil.which(name, path="/usr/bin")):
        pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_it_works(grade_slowly, case):
    requirement, *cells = case
    need(requirement)
    result = grade_slowly(*cells, DOUBLE, files={"times.py": EXTENSION})
    assert (messages(result), scores(result)) == ([], FULL)


def test_a_missing_extension_is_named_and_its_cell_goes_on(grade):
    result = grade(DOUBLE, f"%load_ext not_installed\n{ANSWER}")
    assert (scores(result), result.notes) == (FULL, (Note("package", "not_installed"),))


def test_tmp_is_neither_the_machines_nor_a_classmates(grade):
    name = f"/tmp/{uuid.uuid4()}"
    assert messages(grade(f"open('{name}', 'w').write('42')")) == []
    assert not os.path.exists(name)
    with open(name, "w"):
        try:
            result = grade(f"open('{name}')", f"import posix\nposix.open('{name}', 0)")
        finally:
            os.remove(name)
    assert [m.partition(":")[0] for m in messages(result)] == [
        *("FileNotFoundError", "PermissionError")
    ]


def test_the_rest_of_etc_stays_closed(grade):
    result = grade("import os\nanswer = 42 * os.path.isdir('/etc')", "os.listdir('/etc')", DOUBLE)
    assert scores(result) == FULL
    assert messages(result) == ["PermissionError: [Errno 13] Permission denied: '/etc'"]


def test_its_own_folder_in_proc_is_held_open(grade):
    """Or the kernel may drop the inode that Landlock's rule is for."""
    result = grade(
        DOUBLE,
        "import os\nlinks = [os.readlink(entry.path) for entry in os.scandir('/dev/fd')]",
        "answer = 42 * (f'/proc/{os.getpid()}' in links)",
    )
    assert scores(result) == FULL


@pytest.mark.parametrize(
    ("library", "draw"),
    [("torch", "torch.rand(2).tolist()"), ("polars", "list(polars.Series(range(999)).sample(3))")],
)
def test_a_librarys_own_generator_repeats(grade_slowly, library, draw):
    need(library)
    first, second = (grade_slowly(DOUBLE, f"import {library}\nanswer = {draw}") for _ in range(2))
    assert failures(first)[0].got.startswith("[")
    assert first == second
